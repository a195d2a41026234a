import type { Shape } from "./types.ts";

const MAX_SIDE = 8192;
const MAX_SAMPLES = 36_000_000;

/** Applies the server's limits to a file's header, before any memory is spent on its pixels. */
export function checkFrameSize({ width, height, channels }: Shape): void {
  if (Math.max(width, height) > MAX_SIDE || width * height * channels > MAX_SAMPLES) {
    throw new Error(
      `${width}×${height} in ${channels === 1 ? "grey" : "colour"} is too large: the limits are ` +
        `${MAX_SIDE} pixels a side and ${MAX_SAMPLES / 1e6} million samples (3 to a colour pixel)`,
    );
  }
}
