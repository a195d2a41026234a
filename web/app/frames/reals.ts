export interface Stretched {
  /** Grey levels, from black at `low` to white at `high`. */
  data: Uint8Array;
  low: number;
  high: number;
}

/** Keeps a flat picture from dividing by zero. */
const LEAST_SPAN = 1e-9;

/**
 * Spreads real numbers, which may have any range, over the grey levels.
 * They are decrypted values, so it finds the extremes without a branch.
 */
export function stretch(values: Float64Array): Stretched {
  let [low, high] = [values[0], values[0]];
  for (const value of values) {
    low = (low + value - Math.abs(low - value)) / 2;
    high = (high + value + Math.abs(high - value)) / 2;
  }
  const scale = 255 / (high - low + LEAST_SPAN);
  return { data: new Uint8Array(values.map((value) => (value - low) * scale + 0.5)), low, high };
}
