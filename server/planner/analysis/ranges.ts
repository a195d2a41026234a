import { type Signal, type Source, type SourceOf, sourcesOf } from "../../language/signal.ts";

export interface Range {
  low: number;
  high: number;
}

/** A function is known only by its values at this many points of its range. */
const SAMPLES = 2049;
/** Enough for state that forgets a hundredth of itself in each frame. */
const MAX_ROUNDS = 3000;
const SETTLED = 1e-9;

export function middle({ low, high }: Range): number {
  return (low + high) / 2;
}

/** A range of one value has no scale, so it is given a width. */
export function widened({ low, high }: Range): Range {
  return { low, high: high > low ? high : low + 1 };
}

export function union(...ranges: Range[]): Range {
  return {
    low: Math.min(...ranges.map(({ low }) => low)),
    high: Math.max(...ranges.map(({ high }) => high)),
  };
}

export function weightedRange(terms: readonly (readonly [Range, number])[], constant = 0): Range {
  const sum = { low: constant, high: constant };
  for (const [{ low, high }, weight] of terms) {
    sum.low += weight * (weight > 0 ? low : high);
    sum.high += weight * (weight > 0 ? high : low);
  }
  return sum;
}

/** If a and b are one object, they are one value, whose square is never negative. */
export function productRange(a: Range, b: Range): Range {
  const corners = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high];
  const low = a === b ? Math.max(0, a.low, -a.high) ** 2 : Math.min(...corners);
  return { low, high: Math.max(...corners) };
}

/** Evenly spaced points of a range, its ends included. */
export function pointsOf({ low, high }: Range): number[] {
  return Array.from({ length: SAMPLES }, (_, at) => low + ((high - low) * at) / (SAMPLES - 1));
}

export function rangeOf(values: readonly number[]): Range {
  return { low: Math.min(...values), high: Math.max(...values) };
}

export function aidRange(
  { function: name, level }: SourceOf<"aid">,
  operands: readonly Range[],
): Range {
  if (name !== "max") return { low: 0, high: name === "argmax" ? operands.length - 1 : 1 };
  return {
    low: Math.max(level, ...operands.map(({ low }) => low)),
    high: Math.max(level, ...operands.map(({ high }) => high)),
  };
}

/** The values that each signal can take, whatever the frames hold. */
export class Ranges {
  readonly input: Range;
  readonly #states = new Map<Source, Range>();
  #known = new Map<Source, Range>();

  /** Running state is followed from frame to frame until its range stops growing. */
  constructor(results: readonly Signal[], input: Range) {
    this.input = input;
    const states = sourcesOf(results).filter((source) => source.kind === "state");
    for (let round = 0; ; round++) {
      const growing = states.filter((state) => {
        const before = this.ofSource(state);
        const after = union(before, this.of(state.initial), this.of(state.next));
        this.#states.set(state, after);
        const size = after.high - after.low;
        return !(Number.isFinite(size) && size - (before.high - before.low) <= SETTLED * size);
      });
      if (growing.length === 0) return;
      if (round === MAX_ROUNDS) {
        throw growing[0].step.fault(
          "has state that grows without bound: make it fade, as in state.times(0.9)",
        );
      }
      this.#known = new Map();
    }
  }

  of({ taps, constant }: Signal): Range {
    return weightedRange(
      taps.map(({ source, weight }) => [this.ofSource(source), weight]),
      constant,
    );
  }

  ofSource(source: Source): Range {
    const range = this.#known.get(source) ?? this.#derive(source);
    this.#known.set(source, range);
    return range;
  }

  #derive(source: Source): Range {
    switch (source.kind) {
      case "input":
        return this.input;
      case "product": {
        const a = this.of(source.a);
        return productRange(a, source.a === source.b ? a : this.of(source.b));
      }
      case "map":
        return rangeOf(pointsOf(this.of(source.signal)).map((x) => valueAt(source, x)));
      case "sum":
        return weightedRange([[this.of(source.signal), source.over.width * source.over.height]]);
      case "state":
        return this.#states.get(source) ?? this.of(source.initial);
      case "aid":
        return aidRange(
          source,
          source.operands.map((operand) => this.of(operand)),
        );
    }
  }
}

/** Calls the operator's function, which must give a finite number wherever its operand can be. */
export function valueAt({ apply, step }: SourceOf<"map">, x: number): number {
  let value: unknown;
  try {
    value = apply(x);
  } catch (error) {
    throw step.fault(`threw ${error} at ${x}`);
  }
  if (Number.isFinite(value)) return value as number;
  throw step.fault(`gives ${value} at ${x}, which its operand can reach`);
}
