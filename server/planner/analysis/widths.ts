/**
 * Chooses bit widths by a Chernoff bound on a sample's whole error: for every λ,
 * P(|error| > t) ≤ 2·exp(Σ ψ(λ·weight) − λ·t), where ψ is each cause's log moment function.
 */
import type { Draws, Law, Noise } from "./noise.ts";

/** The chance that a sample misses its bound. */
export const MISS_CHANCE = 2 ** -40;

/** In units of one over the limit. */
const LAMBDAS = Array.from({ length: 160 }, (_, k) => 2 ** (k / 8 - 4));
/** The model is of first order, so a little of the allowed error is held back. */
const MARGIN = 0.98;
const LEAST_BITS = 4;

export interface Widths {
  /** The bits kept of c0 going up, and of c0 and c1 coming down. */
  up: number;
  c0: number;
  c1: number;
}

/** What decides a result's error, in its own units. */
export interface ErrorModel {
  noise: Noise;
  /** The values in one turn of the reply. */
  span: number;
  /** The weight of the secret that decrypts the reply. */
  secretWeight: number;
  /** The error that it must stay under. */
  limit: number;
}

/** A function from widths to the error that a sample exceeds with at most this chance. */
export function errorBounds(model: ErrorModel, chance = MISS_CHANCE): (widths: Widths) => number {
  const { noise, span, secretWeight, limit } = model;
  const lambdas = LAMBDAS.map((lambda) => lambda / limit);
  const summed = (law: Law, psi: (x: number) => number): number[] => {
    const draws = merged(noise.draws(law));
    return lambdas.map((lambda) =>
      draws.reduce((sum, { weight, count }) => sum + count * psi(lambda * weight), 0),
    );
  };
  const fixed = [
    summed("uniform", uniform),
    summed("gaussian", gaussian),
    summed("laplace", laplace),
  ];
  const sentC1 = summed("uploadC1", gaussian);
  const uploads: number[][] = [];
  return ({ up, c0, c1 }) => {
    uploads[up] ??= summed("upload", (x) => uniform(x / 2 ** (up + 1)));
    const bounds = lambdas.map((lambda, k) => {
      const half = (lambda * span) / 2;
      const reply = uniform(half / 2 ** c0) + secretWeight * uniform(half / 2 ** c1);
      const rest = fixed[0][k] + fixed[1][k] + fixed[2][k] + sentC1[k] / 4 ** up;
      return (uploads[up][k] + rest + reply + Math.log(2 / chance)) / lambda;
    });
    return noise.bias + Math.min(...bounds);
  };
}

/** Whether a model can keep its limit with `most` bits everywhere. */
export function isFeasible(model: ErrorModel, most: number): boolean {
  return leastError(model, most) < MARGIN * model.limit;
}

export function leastError(model: ErrorModel, most: number): number {
  return errorBounds(model)({ up: most, c0: most, c1: most });
}

/** The fewest bits in all, from `leastUp` and up to `most`, that keep every limit; if any do. */
export function chooseWidths(
  models: readonly ErrorModel[],
  most: number,
  leastUp = LEAST_BITS,
): Widths | undefined {
  const bounds = models.map((model) => errorBounds(model));
  const passes = (widths: Widths): boolean =>
    bounds.every((boundOf, at) => boundOf(widths) < MARGIN * models[at].limit);
  const widest = { up: most, c0: most, c1: most };
  if (!passes(widest)) return undefined;
  const least = (name: keyof Widths, bits: number): number =>
    bits >= most || passes({ ...widest, [name]: bits })
      ? Math.min(bits, most)
      : least(name, bits + 1);
  const floor = {
    up: least("up", leastUp),
    c0: least("c0", LEAST_BITS),
    c1: least("c1", LEAST_BITS),
  };
  // The camera's link is the narrow one, so among equal totals the fewest bits go up.
  for (let extra = 0; ; extra++) {
    for (let up = floor.up; up <= floor.up + extra; up++) {
      for (let c1 = floor.c1; up - floor.up + c1 - floor.c1 <= extra; c1++) {
        const widths = { up, c1, c0: floor.c0 + extra - (up - floor.up) - (c1 - floor.c1) };
        if (Math.max(up, c1, widths.c0) <= most && passes(widths)) return widths;
      }
    }
  }
}

/** Rounds weights up by at most 1%, so that thousands of draws become a few kinds. */
function merged(draws: readonly Draws[]): Draws[] {
  const kinds = new Map<number, Draws>();
  for (const { weight, count } of draws) {
    if (weight * count === 0) continue;
    const key = Math.floor(100 * Math.log(weight));
    const kind = kinds.get(key) ?? { weight: 0, count: 0 };
    kinds.set(key, { weight: Math.max(kind.weight, weight), count: kind.count + count });
  }
  return [...kinds.values()];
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
