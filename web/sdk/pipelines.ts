import * as v from "valibot";
import { endpoint } from "./address.ts";
import { VeilcastError } from "./errors.ts";
import { Text } from "./protocol/fields.ts";
import { HEARTBEAT } from "./protocol/limits.ts";
import type { PipelineInfo } from "./types.ts";

const Listing = v.array(
  v.object({
    name: Text,
    description: Text,
    inputs: v.number(),
    range: v.optional(v.tuple([v.number(), v.number()])),
    preset: Text,
  }),
);

/** The pipelines that a server offers. */
export async function listPipelines(server: string | URL): Promise<PipelineInfo[]> {
  const url = endpoint(server, "pipelines");
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(HEARTBEAT.ms) });
    if (!response.ok) throw new Error(`it answered with status ${response.status}`);
    return v.parse(Listing, await response.json());
  } catch (error) {
    throw VeilcastError.from(error, "unreachable", `Cannot reach a server at ${url.origin}`);
  }
}
