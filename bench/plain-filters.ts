import type { Frame } from "../web/sdk/types.ts";

/** A pixel's neighbour, by its distance to the right and down. */
type Neighbour = (dx: number, dy: number) => number;

/** The built-in pipelines as plain loops, sharing nothing with the planner. */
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
};

function cross(p: Neighbour): number {
  return p(-1, 0) + p(1, 0) + p(0, -1) + p(0, 1);
}

/** A filter's results, neither rounded nor clamped. */
export function applyPlain(filter: (p: Neighbour) => number, frame: Frame): Float64Array {
  const { width, height, channels, data } = frame;
  return new Float64Array(data.length).map((_, at) => {
    const pixel = Math.floor(at / channels);
    return filter((dx, dy) => {
      const x = Math.min(width - 1, Math.max(0, (pixel % width) + dx));
      const y = Math.min(height - 1, Math.max(0, Math.floor(pixel / width) + dy));
      return data[(y * width + x) * channels + (at % channels)];
    });
  });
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
