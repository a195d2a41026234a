/** A turn's top bits index a table. The angle left over is small enough for a short series. */
const REST_BITS = 20;
const RADIANS = (2 * Math.PI) / 2 ** 32;

const [COSINES, SINES] = [Math.cos, Math.sin].map((wave) =>
  Float64Array.from({ length: 2 ** (32 - REST_BITS) }, (_, top) =>
    wave(top * 2 ** REST_BITS * RADIANS),
  ),
);

/** The slots of a plaintext: `scale`·exp(i·c0), turned back by some quarters of a turn. */
export function phases(
  c0: Uint32Array,
  quarters: number,
  slots: number,
  scale: number,
): Float64Array {
  const values = new Float64Array(2 * slots);
  for (let slot = 0; slot < c0.length; slot++) {
    const turn = c0[slot] - (quarters << 30);
    const top = turn >>> REST_BITS;
    const rest = (turn & ((1 << REST_BITS) - 1)) * RADIANS;
    const square = rest * rest;
    const cosine = scale * (1 - square * (1 / 2 - square * (1 / 24)));
    const sine = scale * rest * (1 - square * (1 / 6));
    values[2 * slot] = COSINES[top] * cosine - SINES[top] * sine;
    values[2 * slot + 1] = SINES[top] * cosine + COSINES[top] * sine;
  }
  return values;
}
