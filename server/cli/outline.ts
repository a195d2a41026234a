import { endpoint } from "../../web/sdk/address.ts";
import { VeilcastError } from "../../web/sdk/errors.ts";
import type { Shape } from "../../web/sdk/protocol/limits.ts";
import { ask } from "../../web/sdk/session/asking.ts";
import { Link } from "../../web/sdk/session/link.ts";
import type { Terms } from "../../web/sdk/session/terms.ts";
import type { Job } from "../../web/sdk/types.ts";
import { loadWasm } from "../../web/sdk/wasm.ts";
import type { ResultFormat } from "./media/types.ts";

/** What a job takes and gives. */
export interface Outline {
  inputs: number;
  result: ResultFormat;
}

/** Asks on a connection of its own, since `connect` goes straight on to make and send keys. */
export async function askOutline(
  server: string,
  job: Job & Shape,
  { signal, token }: { signal: AbortSignal; token?: string },
): Promise<Outline> {
  await loadWasm();
  signal.throwIfAborted();
  const ignore = (): void => {};
  const link = new Link({ url: endpoint(server, "stream").href, token }, ignore, ignore);
  const close = (): void => link.fail(new VeilcastError("closed", "The connection is closed."));
  signal.addEventListener("abort", close);
  try {
    await link.opened;
    return outlineOf((await ask(link, { type: "job", ...job })).terms);
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}

export function outlineOf(terms: Terms): Outline {
  const { inputs, tiling, result, errorBound } = terms.manifest;
  const { x, y, step } = result.form === "numbers" ? tiling.area : result.view;
  // A result's pixel lies at the middle of the window that it was computed from.
  const cells = {
    x: x + Math.floor((tiling.window.width - step + 1) / 2),
    y: y + Math.floor((tiling.window.height - step + 1) / 2),
    step,
  };
  return { inputs, result: { ...terms.result, errorBound, cells } };
}
