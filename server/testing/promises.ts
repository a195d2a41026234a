import { expect } from "vitest";
import { picture } from "../../bench/pictures.ts";
import { applyPlain, plainFilters, worstError } from "../../bench/plain-filters.ts";

/** A photo-like scene, black, white, a checkerboard and speckle, in bands and at every border. */
export function patchwork(width, height, channels) {
  const parts = ["scene", "black", "white", "checkerboard", "speckle"].map((name) =>
    picture(name, width, height, channels),
  );
  const data = parts[0].data.map(
    (_, at) => parts[Math.floor((5 * at) / parts[0].data.length)].data[at],
  );
  return { width, height, channels, data };
}

/** Checks a built-in pipeline's worst pixel, on the boot lane. Frames must be of one size. */
export async function expectPromiseKept(veil, pipeline, frames) {
  const { width, height, channels } = frames[0];
  await veil.configure({ pipeline, width, height, channels, lane: "boot" });
  expect(veil.info).toMatchObject({ pipeline, lane: "boot" });
  const errors = [];
  for await (const out of veil.stream(frames)) {
    const frame = frames[errors.length];
    expect(out).toMatchObject({ width, height, channels: frame.channels });
    errors.push(worstError(out.data, applyPlain(plainFilters[pipeline], frame)));
  }
  expect(errors).toHaveLength(frames.length);
  expect(Math.max(...errors)).toBeLessThanOrEqual(
    ["identity", "invert"].includes(pipeline) ? 0 : 1,
  );
}
