import * as v from "valibot";
import { endpoint } from "./address.ts";
import { VeilcastError } from "./errors.ts";
import type { PipelineInfo } from "./types.ts";

const Listing = v.array(v.object({ name: v.string(), description: v.string() }));

/** The pipelines that a server offers. */
export async function listPipelines(server: string | URL): Promise<PipelineInfo[]> {
  const url = endpoint(server, "pipelines");
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`it answered with status ${response.status}`);
    return v.parse(Listing, await response.json());
  } catch (error) {
    throw VeilcastError.from(error, "unreachable", `Cannot reach a server at ${url.origin}`);
  }
}
