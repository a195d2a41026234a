import { Noise, total } from "../analysis/noise.ts";
import { weightedRange } from "../analysis/ranges.ts";
import { roundWeights } from "../analysis/rounding.ts";
import type { Builder, Register } from "./builder.ts";
import { complex } from "./complex.ts";
import { limbsOf, packed, peak, shrunk, swing, type Value } from "./value.ts";

/** One term of a weighted sum. */
export interface Weighted {
  value: Value;
  weight: number;
  /** The slots by which it is rotated, in whole rows and within a row. */
  rows?: number;
  columns?: number;
  /** The pixels by which that moves it. */
  dx?: number;
  dy?: number;
}

/**
 * Weights become whole numbers, to within `accuracy` of the sum's range, so small whole kernels
 * cost no level. Values with limbs to spare are brought to a small scale first, which makes their
 * weights cost nothing at all.
 */
export function weightedSum(builder: Builder, terms: readonly Weighted[], accuracy: number): Value {
  const levels = distinct(terms.map(({ value }) => limbsOf(builder, value)));
  const sums = levels.map((limbs) =>
    filter(
      builder,
      terms.filter(({ value }) => limbsOf(builder, value) === limbs),
      accuracy,
    ),
  );
  if (sums.length === 1) return sums[0];
  const small = sums.map((value) => ({ value: shrunk(builder, value, levels[0]), weight: 1 }));
  return filter(builder, small, accuracy);
}

/** Rows cost the most to reach, so they are rotated once and shared; columns follow by Horner's rule. */
function filter(builder: Builder, given: readonly Weighted[], accuracy: number): Value {
  const staysSplit = given.every(
    ({ value, rows, columns }) => value.parts.length === 2 && !rows && !columns,
  );
  const terms = given.map(({ value, weight, rows = 0, columns = 0, dx, dy }) => {
    return { value: staysSplit ? value : packed(builder, value), weight, rows, columns, dx, dy };
  });
  const { unit, factors, error } = roundWeights(
    terms.map(({ value, weight }) => ({ ratio: weight / value.scale, size: peak(value) })),
    accuracy * total(terms.map(({ value, weight }) => Math.abs(weight) * swing(value))),
  );

  const parts = terms[0].value.parts.map((_, part) => {
    const reads = terms.map(({ value, rows, columns }, at) => ({
      register: value.parts[part],
      rows,
      columns,
      factor: factors[at],
    }));
    const rowOf = rotatedRows(builder, reads);
    const columns = distinct(reads.map(({ columns }) => columns));
    return columns.reduceRight<Register | undefined>((rest, column, at) => {
      const own = reads
        .filter(({ columns }) => columns === column)
        .map(({ register, rows, factor }) => [rowOf(register, rows), complex(factor)] as const);
      const sum = builder.combine(rest === undefined ? own : [...own, [rest, complex(1)]]);
      return builder.rotate(sum, column - (columns[at - 1] ?? 0));
    }, undefined) as Register;
  });
  const noises = terms.map(({ value, weight, dx, dy }) => ({
    noise: value.noise,
    factor: weight,
    dx,
    dy,
  }));
  return {
    parts,
    scale: 1 / unit,
    offset: total(terms.map(({ value, weight }) => weight * value.offset)),
    ...weightedRange(terms.map(({ value, weight }) => [value, weight])),
    noise: Noise.sum([...noises, Noise.bias(error)]),
    depth: terms.reduce((most, { value }) => Math.max(most, value.depth), 0),
  };
}

/** Reaches each row of each register from the one above it. */
function rotatedRows(
  builder: Builder,
  reads: readonly { register: Register; rows: number }[],
): (register: Register, rows: number) => Register {
  const rotated = new Map<string, Register>();
  for (const register of distinct(reads.map(({ register }) => register))) {
    let [row, above] = [register, 0];
    for (const rows of distinct(
      reads.filter((read) => read.register === register).map(({ rows }) => rows),
    )) {
      [row, above] = [builder.rotate(row, rows - above), rows];
      rotated.set(`${register} ${rows}`, row);
    }
  }
  return (register, rows) => rotated.get(`${register} ${rows}`) as Register;
}

function distinct(numbers: readonly number[]): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}
