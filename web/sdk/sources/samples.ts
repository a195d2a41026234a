import type { Frame } from "../types.ts";

// Decrypted frames pass through here, so no branch or index may depend on a sample's value.

/** Turns RGBA into grey or RGB. With 2 or 4 channels alpha is kept, and otherwise white shows through. */
export function samplesFromRgba(rgba: Uint8ClampedArray, channels: number): Uint8Array {
  if (channels === 4) return new Uint8Array(rgba);
  const samples = new Uint8Array((rgba.length / 4) * channels);
  for (let from = 0, to = 0; from < rgba.length; from += 4, to += channels) {
    const cover = channels === 2 ? 1 : rgba[from + 3] / 255;
    // The half makes the store round.
    const behind = 255 * (1 - cover) + 0.5;
    if (channels === 3) {
      samples[to] = rgba[from] * cover + behind;
      samples[to + 1] = rgba[from + 1] * cover + behind;
      samples[to + 2] = rgba[from + 2] * cover + behind;
    } else {
      const luma = 0.299 * rgba[from] + 0.587 * rgba[from + 1] + 0.114 * rgba[from + 2];
      samples[to] = luma * cover + behind;
      if (channels === 2) samples[to + 1] = rgba[from + 3];
    }
  }
  return samples;
}

/** Turns grey or RGB, with or without alpha, into RGBA. */
export function rgbaFromFrame({ channels, data }: Frame): Uint8ClampedArray<ArrayBuffer> {
  const rgba = new Uint8ClampedArray((data.length / channels) * 4);
  const step = channels < 3 ? 0 : 1;
  const hasAlpha = channels % 2 === 0;
  for (let from = 0, to = 0; from < data.length; from += channels, to += 4) {
    rgba[to] = data[from];
    rgba[to + 1] = data[from + step];
    rgba[to + 2] = data[from + 2 * step];
    rgba[to + 3] = hasAlpha ? data[from + channels - 1] : 255;
  }
  return rgba;
}
