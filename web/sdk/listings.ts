import * as v from "valibot";
import { endpoint } from "./address.ts";
import { VeilcastError } from "./errors.ts";
import { Name, Text } from "./protocol/fields.ts";
import { HEARTBEAT } from "./protocol/limits.ts";
import { bearer, unauthorized } from "./protocol/token.ts";
import type { EngineInfo, PipelineInfo, Reach } from "./types.ts";

const Source = v.pipe(
  v.string(),
  v.transform((text) => text.slice(0, 20_000).replace(/[^\P{Cc}\n\t]/gu, "")),
);
const Pipelines = v.array(
  v.object({
    name: Text,
    description: Text,
    inputs: v.number(),
    range: v.optional(v.tuple([v.number(), v.number()])),
    preset: Text,
    source: v.optional(Source),
  }),
);
const Engines = v.array(v.object({ name: Name, description: Text, isDefault: v.boolean() }));

/** The pipelines that a server offers. */
export function listPipelines(server: string | URL, options?: Reach): Promise<PipelineInfo[]> {
  return list(server, "pipelines", Pipelines, options);
}

/** The engines that a connection to this server may name, from the slowest to the fastest. */
export function listEngines(server: string | URL, options?: Reach): Promise<EngineInfo[]> {
  return list(server, "engines", Engines, options);
}

async function list<T>(
  server: string | URL,
  name: "pipelines" | "engines",
  schema: v.GenericSchema<T>,
  { token, signal }: Reach = {},
): Promise<T> {
  const url = endpoint(server, name);
  try {
    const response = await fetch(url, {
      headers: token === undefined ? {} : { authorization: bearer(token) },
      signal: AbortSignal.any([AbortSignal.timeout(HEARTBEAT.ms), ...(signal ? [signal] : [])]),
    });
    if (response.status === 401) throw unauthorized();
    if (!response.ok) throw new Error(`it answered with status ${response.status}`);
    return v.parse(schema, await response.json());
  } catch (error) {
    signal?.throwIfAborted();
    throw VeilcastError.from(error, "unreachable", `Cannot reach a server at ${url.origin}`);
  }
}
