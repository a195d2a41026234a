import { total } from "./noise.ts";

/** A weight that must become a whole multiple of a unit, and how much an error in it matters. */
export interface Ratio {
  ratio: number;
  /** The largest magnitude of what it multiplies. */
  size: number;
}

export interface Rounding {
  unit: number;
  factors: number[];
  /** The most that the rounding can move the sum. */
  error: number;
}

/** Every divisor up to this is tried, so that small whole kernels stay exact and small. */
const EXACT_DIVISORS = 256;
const GROWTH = 1.03;

/** The largest unit found whose whole multiples give the sum to within `tolerance`. */
export function roundWeights(ratios: readonly Ratio[], tolerance: number): Rounding {
  const errorAt = (unit: number): number =>
    total(
      ratios.map(({ ratio, size }) => Math.abs(ratio - Math.round(ratio / unit) * unit) * size),
    );
  const shares = ratios.map(({ ratio, size }) => Math.abs(ratio) * size);
  // A term too small to matter must not make the unit small.
  const least = Math.min(
    tolerance / ratios.length,
    shares.reduce((a, b) => Math.max(a, b)),
  );
  const smallest = ratios
    .filter((_, at) => shares[at] >= least)
    .map(({ ratio }) => ratio)
    .reduce((a, b) => (Math.abs(b) < Math.abs(a) ? b : a));
  let divisor = 1;
  while (errorAt(smallest / divisor) > tolerance) {
    divisor = divisor < EXACT_DIVISORS ? divisor + 1 : Math.ceil(divisor * GROWTH);
  }
  const unit = smallest / divisor;
  return {
    unit,
    factors: ratios.map(({ ratio }) => Math.round(ratio / unit)),
    error: errorAt(unit),
  };
}
