import type { Frame } from "veilcast";

/** Turns a canvas's RGBA bytes into grey (1 channel) or RGB (3 channels) samples. */
export function samplesFromRgba(rgba: Uint8ClampedArray, channels: number): Uint8Array {
  const samples = new Uint8Array((rgba.length / 4) * channels);
  for (let from = 0, to = 0; from < rgba.length; from += 4, to += channels) {
    if (channels === 1) {
      samples[to] = Math.round(
        0.299 * rgba[from] + 0.587 * rgba[from + 1] + 0.114 * rgba[from + 2],
      );
    } else {
      samples[to] = rgba[from];
      samples[to + 1] = rgba[from + 1];
      samples[to + 2] = rgba[from + 2];
    }
  }
  return samples;
}

/**
 * Turns samples into RGBA bytes. Pixels past the end of the data stay transparent.
 * Decrypted frames pass through here, so no branch or index may depend on a sample's value.
 */
export function rgbaFromFrame({
  width,
  height,
  channels,
  data,
}: Frame): Uint8ClampedArray<ArrayBuffer> {
  const rgba = new Uint8ClampedArray(width * height * 4);
  const step = channels < 3 ? 0 : 1;
  for (let from = 0, to = 0; from < data.length; from += channels, to += 4) {
    rgba[to] = data[from];
    rgba[to + 1] = data[from + step];
    rgba[to + 2] = data[from + 2 * step];
    rgba[to + 3] = 255;
  }
  return rgba;
}

/** Lays bytes out unchanged, one grey pixel each, in a picture about `aspect` times as wide as tall. */
export function frameFromBytes(data: Uint8Array, aspect: number): Frame {
  const width = Math.max(1, Math.ceil(Math.sqrt(data.length * aspect)));
  return { width, height: Math.max(1, Math.ceil(data.length / width)), channels: 1, data };
}
