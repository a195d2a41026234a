import type { Frame } from "../types.ts";
import { is } from "./kinds.ts";

/**
 * The canvases and tracks that have shown a decrypted result, and the frames read back from them.
 * A server could forge a result that cancels a mask it knows, so such a frame needs a new seed.
 */
const holders = new WeakSet<object>();

/** Notes that `copy` holds a result, if `original` does. */
export function noteCopy(original: object, copy: object): void {
  if (holdsResult(original)) holders.add(copy);
}

/** Whether a frame was read from something that `draw` or `toMediaStream` put a result on. */
export function isCopyOfResult({ data }: Pick<Frame, "data">): boolean {
  return holders.has(data.buffer);
}

function holdsResult(value: object): boolean {
  if (is(value, "HTMLVideoElement")) return holdsResult(value.srcObject ?? {});
  if (is(value, "MediaStream")) return value.getVideoTracks().some(holdsResult);
  return "stats" in value && "data" in value ? true : holders.has(value);
}
