import type { Frame } from "../web/sdk/types.ts";

type Painter = (x: number, y: number, channel: number, seed: number) => number;

/** A repeatable number in [0, 1) for each tuple. */
export function hash(...parts: number[]): number {
  let state = 0x9e3779b9;
  for (const part of parts) {
    state = Math.imul(state ^ part, 0x85ebca6b);
    state = Math.imul(state ^ (state >>> 15), 0xc2b2ae35);
    state ^= state >>> 13;
  }
  return (state >>> 0) / 2 ** 32;
}

const painters = {
  black: () => 0,
  white: () => 255,
  checkerboard: (x, y) => 255 * ((x + y) % 2),
  /** Black and white at random, which drives filters to the ends of their ranges. */
  speckle: (x, y, channel, seed) => 255 * Math.round(hash(x, y, channel, seed)),
  noise: (x, y, channel, seed) => 256 * hash(x, y, channel, seed),
  /** Like a photo: smooth shading, hard edges, blown highlights and grain. */
  scene(x, y, channel, seed) {
    const shading = 70 * Math.sin(x / 37 + channel + seed) * Math.cos(y / 23 - seed);
    const patches = 190 * hash(Math.floor((x + y / 3) / 29), Math.floor(y / 17), seed);
    return 35 + shading + patches + 12 * hash(x, y, channel, seed);
  },
} satisfies Record<string, Painter>;

export type PictureName = keyof typeof painters;

export function picture(
  name: PictureName,
  width: number,
  height: number,
  channels = 1,
  seed = 0,
): Frame & { data: Uint8Array } {
  const paint: Painter = painters[name];
  const data = new Uint8Array(width * height * channels).map((_, at) => {
    const pixel = Math.floor(at / channels);
    return Math.min(
      255,
      Math.max(0, paint(pixel % width, Math.floor(pixel / width), at % channels, seed)),
    );
  });
  return { width, height, channels, data };
}
