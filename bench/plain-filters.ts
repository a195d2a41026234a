import type { Frame } from "../web/sdk/types.ts";

/** A pixel's neighbour, by its distance to the right and down, and by its age in frames. */
type Neighbour = (dx: number, dy: number, age?: number) => number;

/** The built-in pipelines that keep a frame's shape, as plain loops, sharing nothing with the planner. */
export const plainFilters: Record<string, (p: Neighbour) => number> = {
  identity: (p) => p(0, 0),
  invert: (p) => 255 - p(0, 0),
  blur: (p) => (4 * p(0, 0) + 2 * cross(p) + p(-1, -1) + p(1, -1) + p(-1, 1) + p(1, 1)) / 16,
  sharpen: (p) => 5 * p(0, 0) - cross(p),
  edges(p) {
    const gx = p(1, -1) + 2 * p(1, 0) + p(1, 1) - p(-1, -1) - 2 * p(-1, 0) - p(-1, 1);
    const gy = p(-1, 1) + 2 * p(0, 1) + p(1, 1) - p(-1, -1) - 2 * p(0, -1) - p(1, -1);
    return (gx * gx + gy * gy) / 1024;
  },
  motion: (p) => (p(0, 0) - p(0, 0, 1)) ** 2 / 64,
  background(p) {
    let sum = 0;
    for (let age = 0; age < 16; age++) sum += p(0, 0, age);
    return sum / 16;
  },
};

function cross(p: Neighbour): number {
  return p(-1, 0) + p(1, 0) + p(0, -1) + p(0, 1);
}

/** A filter's results, neither rounded nor clamped. `earlier` ends with the frame before this one. */
export function applyPlain(
  filter: (p: Neighbour) => number,
  frame: Frame,
  earlier: readonly Frame[] = [],
): Float64Array {
  const { width, height, channels } = frame;
  const frames = [...earlier, frame];
  return new Float64Array(frame.data.length).map((_, at) => {
    const pixel = Math.floor(at / channels);
    return filter((dx, dy, age = 0) => {
      const x = Math.min(width - 1, Math.max(0, (pixel % width) + dx));
      const y = Math.min(height - 1, Math.max(0, Math.floor(pixel / width) + dy));
      return frames[Math.max(0, earlier.length - age)].data[
        (y * width + x) * channels + (at % channels)
      ];
    });
  });
}

/** The results of any built-in pipeline. */
export function applyBuiltIn(
  name: string,
  frame: Frame,
  earlier: readonly Frame[] = [],
): Float64Array {
  const { width, height, channels, data } = frame;
  if (name === "gray") {
    const weights = channels < 3 ? [1] : [0.299, 0.587, 0.114];
    return new Float64Array(width * height).map((_, at) =>
      weights.reduce((sum, weight, channel) => sum + weight * data[at * channels + channel], 0),
    );
  }
  if (name !== "heatmap") return applyPlain(plainFilters[name], frame, earlier);
  const motion = applyPlain(plainFilters.motion, frame, earlier);
  const [columns, rows] = [Math.ceil(width / 16), Math.ceil(height / 16)];
  const cells = new Float64Array(columns * rows * channels);
  for (let y = 0; y < 16 * rows; y++) {
    for (let x = 0; x < 16 * columns; x++) {
      const pixel = Math.min(y, height - 1) * width + Math.min(x, width - 1);
      for (let channel = 0; channel < channels; channel++) {
        cells[((y >> 4) * columns + (x >> 4)) * channels + channel] +=
          motion[pixel * channels + channel] / 256;
      }
    }
  }
  return cells;
}

/** The largest distance between any sample and its rounded, clamped plain result. */
export function worstError(got: ArrayLike<number>, plain: Float64Array): number {
  if (got.length !== plain.length)
    throw new Error(`Got ${got.length} samples for ${plain.length}.`);
  return plain.reduce(
    (worst, value, at) =>
      Math.max(worst, Math.abs(got[at] - Math.min(255, Math.max(0, Math.round(value))))),
    0,
  );
}
