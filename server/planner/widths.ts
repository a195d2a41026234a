/**
 * Chooses bit widths by a Chernoff bound on a sample's whole error: for every λ,
 * P(|error| > t) ≤ 2·exp(Σ ψ(λ·weight) − λ·t), where ψ is each cause's log moment function.
 */
import { maxBits } from "#wasm";
import type { Noise } from "./noise.ts";

/** The chance that a sample misses its bound. */
export const MISS_CHANCE = 2 ** -40;

const LAMBDAS = Array.from({ length: 160 }, (_, k) => 2 ** (k / 8 - 4));
const LEAST_BITS = 4;

export interface Widths {
  /** The bits kept of c0 going up, and of c0 and c1 coming down. */
  up: number;
  c0: number;
  c1: number;
}

/** What decides a result's error, in grey levels. */
export interface ErrorModel {
  noise: Noise;
  /** The grey levels of the input in one turn of c0, at the steepest. */
  upSpan: number;
  /** The grey levels of the result in one turn of the reply. */
  downSpan: number;
  /** The weight of the secret that decrypts the reply. */
  secretWeight: number;
}

/** A function from widths to the error that a sample exceeds with at most this chance. */
export function errorBounds(model: ErrorModel, chance = MISS_CHANCE): (widths: Widths) => number {
  const { noise, upSpan, downSpan, secretWeight } = model;
  const summed = (weights: number[], psi: (x: number) => number): number[] =>
    LAMBDAS.map((lambda) => weights.reduce((sum, weight) => sum + psi(lambda * weight), 0));
  const [smooth, heavy] = [
    summed(noise.weights("gaussian"), gaussian),
    summed(noise.weights("laplace"), laplace),
  ];
  const uploads: number[][] = [];
  return ({ up, c0, c1 }) => {
    uploads[up] ??= summed(noise.weights("upload"), (x) => uniform((x * upSpan) / 2 ** (up + 1)));
    const bounds = LAMBDAS.map((lambda, k) => {
      const half = (lambda * downSpan) / 2;
      const reply = uniform(half / 2 ** c0) + secretWeight * uniform(half / 2 ** c1);
      return (uploads[up][k] + smooth[k] + heavy[k] + reply + Math.log(2 / chance)) / lambda;
    });
    return noise.bias + Math.min(...bounds);
  };
}

/** The fewest bits in all that keep the error under `limit`, if any do. */
export function chooseWidths(
  model: ErrorModel,
  limit: number,
): (Widths & { bound: number }) | undefined {
  const boundOf = errorBounds(model);
  const most = maxBits();
  /** The least width that passes, or one more than the most. */
  const least = (widthsWith: (bits: number) => Widths): number => {
    let bits = LEAST_BITS;
    while (bits <= most && boundOf(widthsWith(bits)) >= limit) bits++;
    return bits;
  };
  const floor = {
    up: least((up) => ({ up, c0: most, c1: most })),
    c0: least((c0) => ({ up: most, c0, c1: most })),
    c1: least((c1) => ({ up: most, c0: most, c1 })),
  };
  // The camera's link is the narrow one, so among equal totals the fewest bits go up.
  for (let extra = 0; floor.up + floor.c0 + floor.c1 + extra <= 3 * most; extra++) {
    for (let up = floor.up; up <= floor.up + extra; up++) {
      for (let c1 = floor.c1; up - floor.up + c1 - floor.c1 <= extra; c1++) {
        const widths = { up, c1, c0: floor.c0 + extra - (up - floor.up) - (c1 - floor.c1) };
        if (Math.max(up, c1, widths.c0) > most) continue;
        const bound = boundOf(widths);
        if (bound < limit) return { ...widths, bound };
      }
    }
  }
  return undefined;
}

/** Uniform on [−1, 1]: log(sinh x / x), in a form that cannot overflow. */
function uniform(x: number): number {
  return x < 0.01 ? (x * x) / 6 : x + Math.log(-Math.expm1(-2 * x) / (2 * x));
}

function gaussian(x: number): number {
  return (x * x) / 2;
}

function laplace(x: number): number {
  return x * x < 2 ? -Math.log1p((-x * x) / 2) : Number.POSITIVE_INFINITY;
}
