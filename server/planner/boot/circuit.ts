import type { Step } from "../../language/step.ts";
import { aligned, bytesOf, type Scheme } from "../../scheme.ts";
import { NO_NOISE, Noise } from "../analysis/noise.ts";
import { productRange, type Range } from "../analysis/ranges.ts";
import { compute, run, type Wire } from "../flow.ts";
import { Builder } from "./builder.ts";
import { headroomFor, toCoefficients } from "./coefficients.ts";
import { complex } from "./complex.ts";
import { type Weighted, weightedSum } from "./filter.ts";
import { type Encoding, finishWhole, spanOf } from "./finish.ts";
import { maskPlan } from "./mask.ts";
import { TUNING, type Tuning } from "./tuning.ts";
import { centred, headroom, lifted, limbsOf, shrunk, split, type Value } from "./value.ts";

/** The choices that trade levels against error. */
export interface Care {
  phaseScale: number;
  amplitude: number;
  /** The error allowed in a fitted function, and in a sum's weights, relative to its range. */
  fitAccuracy: number;
  weightAccuracy: number;
}

/** An operation that does not fit between two bootstraps. */
export class OutOfLevels extends Error {}

/** Arithmetic on values. It bootstraps an operand whenever a result would run out of levels. */
export class Circuit {
  readonly builder: Builder;
  readonly care: Care;
  readonly tuning: Tuning;
  /** Why a step adds much error, to be said if that gets the pipeline refused. */
  readonly remarks = new Map<Step, string>();
  /** Every value keeps this headroom, so that it can always be bootstrapped or sent. */
  readonly #reserve: number;
  /** By the registers refreshed: what they then meant, and the same with only the bootstrap's error. */
  readonly #refreshed = new Map<string, { before: Value; after: Value }>();

  constructor(scheme: Scheme, care: Care) {
    this.builder = new Builder(scheme);
    this.care = care;
    this.tuning = TUNING[scheme.name];
    this.#reserve = headroomFor(
      scheme,
      this.tuning.precision.least,
      (2 * Math.PI) / care.amplitude,
    );
  }

  /** A range that is known to be tighter than the terms' own can be given. */
  sum(terms: readonly Weighted[], constant = 0, range?: Range): Value {
    if (terms.length === 0) return this.#constant(constant);
    return this.fitting(
      terms.map(({ value }) => value),
      (values) => {
        const current = terms.map((term, at) => ({ ...term, value: values[at] }));
        const sum = weightedSum(this.builder, current, this.care.weightAccuracy);
        const [offset, low, high] = [sum.offset, sum.low, sum.high].map((n) => n + constant);
        return { ...sum, offset, low, high, ...range };
      },
    );
  }

  /** `relevant` is the largest magnitude of a square's root whose error matters. */
  product(left: Value, right: Value, relevant = Number.POSITIVE_INFINITY): Value {
    const { builder } = this;
    return this.fitting([left, right], (operands) => {
      const ready = operands.map((value) =>
        shrunk(builder, split(builder, centred(builder, value))),
      );
      const limbs = Math.min(...ready.map((value) => limbsOf(builder, value)));
      const [a, b] = ready.map((value) => shrunk(builder, value, limbs));
      // Each offset times the other operand costs no level, and leaves the peaks smaller.
      const [forA, forB] = [b.offset * b.scale, a.offset * a.scale];
      const parts = a.parts.map((x, plane) => {
        const y = b.parts[plane];
        const linear =
          x === y
            ? [[x, forA + forB]]
            : [
                [x, forA],
                [y, forB],
              ];
        return builder.combine([
          [builder.multiply(x, y), complex(1)],
          ...linear.map(([part, factor]) => [part, complex(factor)] as const),
        ]);
      });
      const size = ({ low, high }: Range): number => Math.min(relevant, Math.max(-low, high));
      return centred(builder, {
        parts,
        scale: a.scale * b.scale,
        offset: a.offset * b.offset,
        ...productRange(left, right),
        noise: Noise.sum([
          { noise: a.noise, factor: size(b) },
          { noise: b.noise, factor: size(a) },
        ]),
        depth: 1 + Math.max(a.depth, b.depth),
      });
    });
  }

  /** Runs an operation, with as few of its operands bootstrapped first as will let it fit. */
  fitting(operands: readonly Value[], operation: (operands: readonly Value[]) => Value): Value {
    const { builder } = this;
    const result = lifted(builder, operation(operands), this.tuning.switchingPeak);
    if (headroom(builder, result) >= this.#reserve) return result;
    const tired = [...new Set(operands)]
      .sort((a, b) => headroom(builder, a) - headroom(builder, b))
      .find((value) => headroom(builder, this.#refresh(value)) > headroom(builder, value) + 1);
    if (!tired) throw new OutOfLevels();
    const registers = tired.parts.join();
    // Operands that were one object stay one, which is how a square is known.
    const fresh = new Map(
      operands.map((value) => [
        value,
        value.parts.join() === registers ? this.#refresh(value) : value,
      ]),
    );
    return this.fitting(
      operands.map((value) => fresh.get(value) as Value),
      operation,
    );
  }

  /** How a range travels into a bootstrap when there is no table. */
  linear({ low, high }: Range): Required<Encoding> {
    return { low, high, amplitude: this.care.amplitude };
  }

  /** Bootstraps a limb that `toCoefficients` made with this encoding's span. */
  boot(limb: Wire<Uint8Array>, encoding: Required<Encoding>): Value {
    const { scheme } = this.builder;
    const sparse = compute([limb], ([bytes], { keys }) => {
      const [first, second] = keys().pieces.slice(-2);
      const words = new BigUint64Array(aligned(bytes));
      return bytesOf(scheme.bridge.toSparse(words, first, second, this.tuning.raisedBits));
    });
    return finishWhole(this.builder, run(maskPlan(scheme).program, [sparse]), encoding);
  }

  /** Values that differ only in scale and offset share their registers, and so their bootstrap. */
  #refresh(value: Value): Value {
    const { before, after } = this.#refreshed.get(value.parts.join()) ?? this.#bootstrap(value);
    const ratio = before.scale / value.scale;
    return {
      ...value,
      parts: after.parts,
      scale: after.scale / ratio,
      offset: value.offset + (after.offset - before.offset) * ratio,
      noise: Noise.sum([value.noise, { noise: after.noise, factor: ratio }]),
    };
  }

  #bootstrap(before: Value): { before: Value; after: Value } {
    const encoding = this.linear(before);
    const { wire, noise } = toCoefficients(
      this.builder,
      { ...before, noise: NO_NOISE },
      spanOf(encoding),
    );
    const booted = this.boot(wire, encoding);
    const made = { before, after: { ...booted, noise: Noise.sum([noise, booted.noise]) } };
    this.#refreshed.set(before.parts.join(), made);
    return made;
  }

  /** A ciphertext of zeros, which is given a range so that it has a peak. */
  #constant(constant: number): Value {
    const { builder } = this;
    const { limbs } = maskPlan(builder.scheme);
    const zeros = compute([], () => bytesOf(new BigInt64Array(builder.scheme.degree)));
    const parts = [builder.input("raise", zeros, limbs)];
    const range = { low: constant - 0.25, high: constant + 0.25 };
    return {
      parts,
      scale: 4 * this.tuning.switchingPeak,
      offset: constant,
      ...range,
      noise: NO_NOISE,
      depth: 0,
    };
  }
}
