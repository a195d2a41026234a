import { Noise } from "../analysis/noise.ts";
import { middle, type Range } from "../analysis/ranges.ts";
import type { Builder, Register } from "./builder.ts";
import { complex } from "./complex.ts";
import { TUNING } from "./tuning.ts";

/**
 * A signal in registers: value = raw / scale + offset.
 *
 * A tile's two planes are either *packed* as the real and imaginary parts of one register, where
 * one rotation serves both, or *split* into two real ones, as a product needs.
 *
 * A value is rescaled only just before a product. Until then its scale is far above the error of
 * a key switch, which would otherwise ruin a few slots.
 */
export interface Value extends Range {
  parts: readonly Register[];
  scale: number;
  offset: number;
  noise: Noise;
  /** The products in the longest chain that led to it. */
  depth: number;
}

/** The largest magnitude that the registers hold, in the value's units. */
export function swing({ low, high, offset }: Value): number {
  return Math.max(Math.abs(low - offset), Math.abs(high - offset));
}

export function peak(value: Value): number {
  return swing(value) * Math.abs(value.scale);
}

export function limbsOf(builder: Builder, { parts }: Value): number {
  return builder.limbs(parts[0]);
}

/** log2 of the modulus over the peak. Rescaling keeps it, and every product spends some. */
export function headroom(builder: Builder, value: Value): number {
  const primes = builder.scheme.chain.slice(0, limbsOf(builder, value));
  return primes.reduce((bits, prime) => bits + Math.log2(prime), -Math.log2(peak(value)));
}

export function packed(builder: Builder, value: Value): Value {
  const [first, second] = value.parts;
  if (second === undefined) return value;
  return {
    ...value,
    parts: [
      builder.combine([
        [first, complex(1)],
        [second, complex(0, 1)],
      ]),
    ],
  };
}

export function split(builder: Builder, value: Value): Value {
  if (value.parts.length === 2) return value;
  const [both] = value.parts;
  const mirror = builder.conjugate(both);
  const parts = [
    builder.add(both, mirror),
    builder.combine([[builder.subtract(mirror, both), complex(0, 1)]]),
  ];
  return { ...value, parts, scale: 2 * value.scale };
}

/** The same value, held relative to the middle of its range, where its peak is least. */
export function centred(builder: Builder, value: Value): Value {
  const offset = middle(value);
  const raw = (value.offset - offset) * value.scale;
  const shift = complex(raw, value.parts.length === 1 ? raw : 0);
  return { ...value, offset, parts: value.parts.map((part) => builder.addScalar(part, shift)) };
}

/** The same value, times the least whole number that brings its peak to `wanted`. */
export function lifted(builder: Builder, value: Value, wanted: number): Value {
  const factor = Math.ceil(wanted / peak(value));
  if (factor <= 1) return value;
  const parts = value.parts.map((part) => builder.combine([[part, complex(factor)]]));
  return { ...value, parts, scale: value.scale * factor };
}

export function rescale(builder: Builder, value: Value): Value {
  const parts = value.parts.map((part) => builder.rescale(part));
  const scale = value.scale / builder.lastPrime(value.parts[0]);
  // A split plane also gets the imaginary part of the other's error, once they are packed.
  const deviation = (rescaleDeviation(builder) * Math.sqrt(parts.length)) / Math.abs(scale);
  const noise = Noise.sum([value.noise, Noise.of(`rescale ${parts[0]}`, "laplace", deviation)]);
  return { ...value, parts, scale, noise };
}

/** The raw error that a rescale adds to the real part of a slot. */
export function rescaleDeviation({ scheme }: Builder): number {
  return Math.sqrt((scheme.degree * scheme.ring.mainWeight) / 24);
}

/** Rescales for as long as the peak stays above `least`, but not below `limbs`. */
export function shed(builder: Builder, value: Value, least: number, limbs = 1): Value {
  const can =
    limbsOf(builder, value) > limbs && peak(value) / builder.lastPrime(value.parts[0]) >= least;
  return can ? shed(builder, rescale(builder, value), least, limbs) : value;
}

/**
 * Brings the peak down towards the least that a product may have. What a rescale would overshoot
 * is made up first, if that costs less than the excess or if the limbs are above `spareAbove`.
 */
export function shrunk(
  builder: Builder,
  value: Value,
  spareAbove = Number.POSITIVE_INFINITY,
): Value {
  const { leastPeak } = TUNING[builder.scheme.name];
  const spare = Number.isFinite(spareAbove);
  const small = shed(builder, value, leastPeak, spare ? spareAbove : 1);
  const [limbs, prime] = [limbsOf(builder, small), builder.lastPrime(small.parts[0])];
  const excess = peak(small) / leastPeak;
  const worthIt = spare ? limbs > spareAbove && excess > 4 : limbs > 1 && excess > Math.sqrt(prime);
  return worthIt ? rescale(builder, lifted(builder, small, leastPeak * prime)) : small;
}
