import type { Builder, Register } from "./builder.ts";
import { complex } from "./complex.ts";
import { Noise } from "./noise.ts";

/**
 * A signal in a register: grey levels = raw / scale + offset. The two planes of a tile are the
 * real and imaginary parts, so linear steps serve both at once.
 *
 * A value is rescaled only just before a product. Until then its scale is far above the error of
 * a key switch, which would otherwise ruin a few slots.
 */
export interface Value {
  register: Register;
  scale: number;
  offset: number;
  low: number;
  high: number;
  noise: Noise;
}

/** Rescaling stops before the largest raw value falls below this. */
const LEAST_PEAK = 2 ** 26;
/** Weights are rounded to integers until the sum is this accurate, relative to its range. */
const WEIGHT_TOLERANCE = 2 ** -20;

/** The largest magnitude that the register holds, in grey levels. */
export function swing({ low, high, offset }: Value): number {
  return Math.max(Math.abs(low - offset), Math.abs(high - offset));
}

export function peak(value: Value): number {
  return swing(value) * Math.abs(value.scale);
}

export function rescale(builder: Builder, value: Value): Value {
  const register = builder.rescale(value.register);
  const scale = value.scale / builder.lastPrime(value.register);
  const { degree, preset } = builder.scheme;
  const deviation = Math.sqrt((degree * preset.mainWeight) / 24) / Math.abs(scale);
  return {
    ...value,
    register,
    scale,
    noise: Noise.sum([value.noise, Noise.of(`rescale ${register}`, "laplace", deviation)]),
  };
}

/** Rescales as far as precision allows, but not below `limbs`. */
export function shrink(builder: Builder, value: Value, limbs = 1): Value {
  const canShrink =
    builder.limbs(value.register) > limbs &&
    peak(value) / builder.lastPrime(value.register) >= LEAST_PEAK;
  return canShrink ? shrink(builder, rescale(builder, value), limbs) : value;
}

/** One term of a weighted sum: a value, read `offset` slots on. */
export interface Weighted {
  value: Value;
  weight: number;
  offset: number;
}

/**
 * The integers by which to multiply each term's register, and what the sum of the products means.
 * Small integer kernels stay small, so they cost no level.
 */
export function weigh(terms: readonly Weighted[]): {
  factors: number[];
  sum: Omit<Value, "register">;
} {
  const ratios = terms.map(({ value, weight }) => weight / value.scale);
  const errorsAt = (unit: number): number[] =>
    terms.map(
      ({ value }, k) => Math.abs(ratios[k] - Math.round(ratios[k] / unit) * unit) * peak(value),
    );
  const tolerance =
    WEIGHT_TOLERANCE * total(terms.map(({ value, weight }) => Math.abs(weight) * swing(value)));
  const smallest = ratios.reduce((a, b) => (Math.abs(b) < Math.abs(a) ? b : a));
  let divisor = 1;
  while (total(errorsAt(smallest / divisor)) > tolerance)
    divisor = divisor < 256 ? divisor + 1 : divisor * 2;

  const unit = smallest / divisor;
  const ends = terms.map(({ value, weight }) => [weight * value.low, weight * value.high]);
  const noises = terms.map(({ value, weight, offset }) => value.noise.times(weight, offset));
  return {
    factors: ratios.map((ratio) => Math.round(ratio / unit)),
    sum: {
      scale: 1 / unit,
      offset: total(terms.map(({ value, weight }) => weight * value.offset)),
      low: total(ends.map((pair) => Math.min(...pair))),
      high: total(ends.map((pair) => Math.max(...pair))),
      noise: Noise.sum([...noises, Noise.bias(total(errorsAt(unit)))]),
    },
  };
}

export function add(builder: Builder, values: readonly Value[]): Value {
  const limbs = Math.min(...values.map(({ register }) => builder.limbs(register)));
  const terms = values.map((value) => ({
    value: shrink(builder, value, limbs),
    weight: 1,
    offset: 0,
  }));
  const { factors, sum } = weigh(terms);
  return {
    ...sum,
    register: builder.combine(terms.map(({ value }, k) => [value.register, complex(factors[k])])),
  };
}

/** The product, plane by plane. `same` says that a and b are one signal, whose square is never negative. */
export function multiply(builder: Builder, a: Value, b: Value, same: boolean): Value {
  const [[a0, a1], [b0, b1]] = [planes(builder, a), planes(builder, b)];
  // The second planes are each still times i, so their product is negated.
  const register = builder.combine([
    [builder.multiply(a0.register, b0.register), complex(1)],
    [builder.multiply(a1.register, b1.register), complex(0, -1)],
  ]);
  const corners = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high];
  const least = same ? Math.max(0, a.low, -a.high) ** 2 : Math.min(...corners);
  const noise = Noise.sum([a0.noise.times(swing(b0)), b0.noise.times(swing(a0))]);
  return {
    register,
    scale: a0.scale * b0.scale,
    offset: 0,
    low: least,
    high: Math.max(...corners),
    noise,
  };
}

/** The real part, and i times the imaginary part, each with no offset and ready for a product. */
function planes(builder: Builder, value: Value): Value[] {
  const raw = value.offset * value.scale;
  const both = builder.addScalar(value.register, complex(raw, raw));
  const mirror = builder.conjugate(both);
  return [builder.add(both, mirror), builder.subtract(both, mirror)].map((register) =>
    shrink(builder, { ...value, register, scale: 2 * value.scale, offset: 0 }),
  );
}

function total(numbers: readonly number[]): number {
  return numbers.reduce((sum, number) => sum + number, 0);
}
