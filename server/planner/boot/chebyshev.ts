/** Smooth functions as Chebyshev series. Degree 2^d − 1 takes d levels. */
import type { SourceOf } from "../../language/signal.ts";
import { NO_NOISE, Noise } from "../analysis/noise.ts";
import { middle, pointsOf, type Range, rangeOf, valueAt } from "../analysis/ranges.ts";
import type { Circuit } from "./circuit.ts";
import type { Weighted } from "./filter.ts";
import type { Value } from "./value.ts";

/** Coefficients of T₀, T₁, … */
type Series = readonly number[];

const MAX_DEGREE = 63;
/** The series is cut from one that meets the function at this many nodes. */
const NODES = 256;
const UNIT: Range = { low: -1, high: 1 };
const POINTS = pointsOf(UNIT);

export function applyFunction(
  circuit: Circuit,
  source: SourceOf<"map">,
  operand: Value,
  domain: Range,
): Value {
  const [centre, half] = [middle(domain), (domain.high - domain.low) / 2];
  // Rounding must not carry a point past an end, where the function may have no value.
  const f = (x: number): number =>
    valueAt(source, Math.min(domain.high, Math.max(domain.low, centre + half * x)));
  const { series, error, isClose } = fitSeries(f, circuit.care.fitAccuracy);
  if (!isClose) {
    const where = [domain.low, domain.high].map((end) => Number(end.toPrecision(6))).join(" to ");
    const miss = `a polynomial of degree ${MAX_DEGREE} misses it by ${Number(error.toPrecision(2))}`;
    circuit.remarks.set(source.step, `it is not smooth from ${where}, where ${miss}`);
  }
  // The operand's error passes by the function's slope, however the terms cancel on the way.
  const x = circuit.sum(
    [{ value: { ...operand, noise: NO_NOISE }, weight: 1 / half }],
    -centre / half,
    UNIT,
  );
  const result = circuit.sum(
    termsOf(circuit, series, powersOf(circuit, x)),
    series[0],
    boundsOf(series),
  );
  const slope = Math.max(
    ...POINTS.map((at) => Math.abs(evaluate(series, at + 1e-6) - evaluate(series, at)) / 1e-6),
  );
  return {
    ...result,
    noise: Noise.sum([
      result.noise,
      { noise: operand.noise, factor: slope / half },
      Noise.bias(error),
    ]),
  };
}

/** The shortest series within `accuracy` of the function's range, or else the longest. */
function fitSeries(
  f: (x: number) => number,
  accuracy: number,
): { series: Series; error: number; isClose: boolean } {
  const angles = Array.from({ length: NODES }, (_, at) => (Math.PI * (at + 0.5)) / NODES);
  const [nodes, wanted] = [angles.map((angle) => f(Math.cos(angle))), POINTS.map(f)];
  const { low, high } = rangeOf(wanted);
  const [size, series, missing] = [high - low, [] as number[], [...wanted]];
  for (let degree = 0; ; degree++) {
    const sum = nodes.reduce((sum, value, at) => sum + value * Math.cos(degree * angles[at]), 0);
    const coefficient = ((degree === 0 ? 1 : 2) * sum) / NODES;
    // An odd or even function has half its terms, which are zero only to within rounding.
    series.push(degree > 0 && Math.abs(coefficient) < (size * accuracy) / 256 ? 0 : coefficient);
    for (const [at, x] of POINTS.entries())
      missing[at] -= series[degree] * Math.cos(degree * Math.acos(x));
    const error = size === 0 ? 0 : Math.max(...missing.map(Math.abs));
    const isClose = error <= size * accuracy;
    if (isClose || degree === MAX_DEGREE) return { series: trimmed(series), error, isClose };
  }
}

/** T₁, T₂, T₄, … of x, each made when it is asked for. */
function powersOf(circuit: Circuit, x: Value): (degree: number) => Value {
  const made = new Map([[1, x]]);
  return function power(degree): Value {
    const root = made.has(degree) ? undefined : power(degree / 2);
    if (root)
      made.set(degree, circuit.sum([{ value: circuit.product(root, root), weight: 2 }], -1));
    return made.get(degree) as Value;
  };
}

/** p = q·Tₙ + r, with n the largest power of two that fits, since Tₙ₊ₖ = 2·Tₙ·Tₖ − Tₙ₋ₖ. */
function divided(series: Series): { degree: number; quotient: Series; rest: Series } {
  const degree = 2 ** Math.floor(Math.log2(series.length - 1));
  return {
    degree,
    quotient: series.slice(degree).map((coefficient, k) => (k === 0 ? 1 : 2) * coefficient),
    rest: trimmed(
      series
        .slice(0, degree)
        .map((coefficient, k) => coefficient - (k > 0 ? (series[2 * degree - k] ?? 0) : 0)),
    ),
  };
}

/** A series as a weighted sum, less its constant term, which dividing never changes. */
function termsOf(circuit: Circuit, series: Series, power: (degree: number) => Value): Weighted[] {
  if (series.length === 1) return [];
  const { degree, quotient, rest } = divided(series);
  const others = termsOf(circuit, rest, power);
  if (quotient.length === 1) return [{ value: power(degree), weight: quotient[0] }, ...others];
  const factor = circuit.sum(termsOf(circuit, quotient, power), quotient[0], boundsOf(quotient));
  return [{ value: circuit.product(factor, power(degree)), weight: 1 }, ...others];
}

function boundsOf(series: Series): Range {
  return rangeOf(POINTS.map((x) => evaluate(series, x)));
}

/** Clenshaw's rule. */
function evaluate(series: Series, x: number): number {
  let [next, afterNext] = [0, 0];
  for (let k = series.length - 1; k > 0; k--)
    [next, afterNext] = [series[k] + 2 * x * next - afterNext, next];
  return series[0] + x * next - afterNext;
}

function trimmed(series: Series): Series {
  return series.slice(0, Math.max(1, series.findLastIndex((coefficient) => coefficient !== 0) + 1));
}
