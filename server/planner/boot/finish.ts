/**
 * The cheap half of Small-Boot. If c0 + c1·s is the angle t, the mask times the plaintext
 * exp(i·c0) is exp(i·t). Bytes travel as arcsines, so its imaginary part is the value. Anything
 * else travels as it is, and α·sin t + β·sin 2t straightens the sine for one level.
 */
import { bytesOf } from "../../scheme.ts";
import { NO_NOISE, Noise } from "../analysis/noise.ts";
import { middle, pointsOf, type Range } from "../analysis/ranges.ts";
import { compute, type Wire } from "../flow.ts";
import type { Builder, Register } from "./builder.ts";
import { complex } from "./complex.ts";
import { maskPlan } from "./mask.ts";
import { phases } from "./phases.ts";
import { TUNING } from "./tuning.ts";
import { rescaleDeviation, type Value } from "./value.ts";

/** A ciphertext half way through its bootstrap. */
export interface Masked {
  /** As turns, in sample order. Samples past its end come out as the middle of the range. */
  c0: Wire<Uint32Array>;
  masks: Wire<Uint8Array[]>;
}

export interface Encoding extends Range {
  /** The angle of the range's upper end. Nothing if a table applied an arcsine. */
  amplitude?: number;
}

/** The values in one turn, where the encoding is steepest. */
export function spanOf({ low, high, amplitude = 1 }: Encoding): number {
  return (Math.PI * (high - low)) / amplitude;
}

/** Gives the value in slots, with only the error that the bootstrap itself adds. */
export function finishBoot(
  builder: Builder,
  { c0, masks }: Masked,
  encoding: Encoding,
  phaseScale: number,
): Value {
  const { degree, slots } = builder.scheme;
  const mask = maskPlan(builder.scheme);
  const planes = loaded(builder, masks).map((stored, plane) => {
    // With a table, the second plane stays times i, and one conjugation then serves both.
    const quarters = encoding.amplitude === undefined ? 1 - plane : 1;
    const plain = compute(
      [c0],
      ([turns]) =>
        bytesOf(
          phases(turns.subarray(plane * slots, (plane + 1) * slots), quarters, slots, phaseScale),
        ),
      { bytes: 8 * degree },
    );
    return builder.dot([[stored, builder.input("encode", plain, mask.limbs)]]);
  });
  const noise = Noise.of(`phases ${planes[0]}`, "gaussian", Math.sqrt(degree / 24) / phaseScale);
  const waves = { planes, scale: mask.scale * phaseScale, noise };
  return decoded(
    builder,
    encoding.amplitude === undefined
      ? sines(builder, waves)
      : straightened(builder, waves, encoding.amplitude),
    encoding,
  );
}

/** The same for a mask that was made from c0 as well as c1, and so needs no plaintext. */
export function finishWhole(
  builder: Builder,
  masks: Wire<Uint8Array[]>,
  encoding: Required<Encoding>,
): Value {
  const mask = maskPlan(builder.scheme);
  const primes = builder.scheme.chain.slice(0, mask.limbs);
  // The whole number that makes a rescale land on the least scale that a square allows.
  let wanted = TUNING[builder.scheme.name].leastPeak / 1.5;
  while (wanted < mask.scale) wanted *= primes.pop() as number;
  const factor = Math.ceil(wanted / mask.scale);
  const planes = loaded(builder, masks).map((stored) =>
    builder.combine([[stored, complex(0, -factor)]]),
  );
  const waves = { planes, scale: mask.scale * factor, noise: NO_NOISE };
  return decoded(builder, straightened(builder, waves, encoding.amplitude), encoding);
}

/** Registers at one scale, with their error in radians. */
interface Waves {
  planes: Register[];
  scale: number;
  noise: Noise;
}

function loaded(builder: Builder, masks: Wire<Uint8Array[]>): Register[] {
  const { limbs } = maskPlan(builder.scheme);
  const bytes = builder.scheme.bytesAt(limbs);
  return [0, 1].map((plane) =>
    builder.input(
      "load",
      compute([masks], ([both]) => both[plane], { bytes }),
      limbs,
    ),
  );
}

function decoded(builder: Builder, { planes, scale, noise }: Waves, encoding: Encoding): Value {
  const { maskError } = TUNING[builder.scheme.name];
  const radians = Noise.sum([
    noise,
    Noise.of(`mask ${planes[0]}`, "gaussian", maskError.gaussian),
    Noise.of(`exponential ${planes[0]}`, "laplace", maskError.laplace),
    Noise.bias(maskError.approximation),
  ]);
  const [{ low, high }, perRadian] = [encoding, spanOf(encoding) / (2 * Math.PI)];
  const inUnits = Noise.sum([{ noise: radians, factor: perRadian }]);
  return {
    parts: planes,
    scale: scale / perRadian,
    offset: middle(encoding),
    low,
    high,
    noise: inUnits,
    depth: 0,
  };
}

/** The first plane's real part and the second's imaginary part, packed. */
function sines(builder: Builder, { planes: [first, second], scale, noise }: Waves): Waves {
  const both = builder.add(
    builder.add(first, second),
    builder.conjugate(builder.subtract(first, second)),
  );
  return { planes: [both], scale: 2 * scale, noise };
}

/** The angle of z, from z/i: it is the imaginary part of α·z + β·z². */
function straightened(builder: Builder, waves: Waves, amplitude: number): Waves {
  // The error is of degree five, and is least if it vanishes at the Chebyshev nodes.
  const [a, b] = [1, 3].map((odd) => amplitude * Math.cos((odd * Math.PI) / 10));
  const beta = (a / Math.sin(a) - b / Math.sin(b)) / (2 * (Math.cos(a) - Math.cos(b)));
  const alpha = a / Math.sin(a) - 2 * beta * Math.cos(a);
  const errors = pointsOf({ low: 0, high: amplitude }).map((t) =>
    Math.abs(alpha * Math.sin(t) + beta * Math.sin(2 * t) - t),
  );

  let { planes, scale } = waves;
  while (scale / builder.lastPrime(planes[0]) >= TUNING[builder.scheme.name].leastPeak / 4) {
    scale /= builder.lastPrime(planes[0]);
    planes = planes.map((plane) => builder.rescale(plane));
  }
  const rounding = Noise.of(
    `rescale ${planes[0]}`,
    "laplace",
    (1.1 * rescaleDeviation(builder)) / scale,
  );
  return {
    planes: planes.map((z) => {
      const sum = builder.combine([
        [z, complex((scale * alpha) / beta)],
        [builder.multiply(z, z), complex(0, 1)],
      ]);
      return builder.add(sum, builder.conjugate(sum));
    }),
    scale: (2 * scale ** 2) / beta,
    noise: Noise.sum([waves.noise, rounding, Noise.bias(Math.max(...errors))]),
  };
}
