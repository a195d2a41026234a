import * as v from "valibot";
import { endpoint } from "./address.ts";
import { VeilcastError } from "./errors.ts";
import { Name, Text } from "./protocol/fields.ts";
import { HEARTBEAT } from "./protocol/limits.ts";
import type { EngineInfo, PipelineInfo } from "./types.ts";

const Pipelines = v.array(
  v.object({
    name: Text,
    description: Text,
    inputs: v.number(),
    range: v.optional(v.tuple([v.number(), v.number()])),
    preset: Text,
  }),
);
const Engines = v.array(v.object({ name: Name, description: Text, isDefault: v.boolean() }));

/** The pipelines that a server offers. */
export function listPipelines(server: string | URL): Promise<PipelineInfo[]> {
  return list(server, "pipelines", Pipelines);
}

/** The engines that a connection to this server may name, from the slowest to the fastest. */
export function listEngines(server: string | URL): Promise<EngineInfo[]> {
  return list(server, "engines", Engines);
}

async function list<T>(
  server: string | URL,
  name: "pipelines" | "engines",
  schema: v.GenericSchema<T>,
): Promise<T> {
  const url = endpoint(server, name);
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(HEARTBEAT.ms) });
    if (!response.ok) throw new Error(`it answered with status ${response.status}`);
    return v.parse(schema, await response.json());
  } catch (error) {
    throw VeilcastError.from(error, "unreachable", `Cannot reach a server at ${url.origin}`);
  }
}
