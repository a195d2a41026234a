import type { Scheme } from "../scheme.ts";
import { Builder } from "./builder.ts";
import { complex } from "./complex.ts";
import { Exponential } from "./exponential.ts";
import type { Program } from "./program.ts";
import { applyStage, roundingError, stages } from "./slot-fft.ts";

/** The costly half of Small-Boot, which needs only c1 and serves every pipeline. */
export interface MaskPlan {
  /** From c1's limbs to two stored ciphertexts: exp(2πi·c1·s/q) for each plane. */
  program: Program;
  limbs: number;
  scale: number;
}

/** The scale at which the exponential starts. The chain then sets all the others. */
const INPUT_SCALE = 2 ** 33;

const plans = new WeakMap<Scheme, MaskPlan>();

export function maskPlan(scheme: Scheme): MaskPlan {
  const plan = plans.get(scheme) ?? planMask(scheme);
  plans.set(scheme, plan);
  return plan;
}

function planMask(scheme: Scheme): MaskPlan {
  const builder = new Builder(scheme);
  // A coefficient of c1·s/q sums as many terms as the secret has, each at most one half.
  const exponential = new Exponential(scheme.preset.sparseWeight / 2);
  const [lastPrime, nextPrime] = scheme.chain.toReversed();

  // Three stages share two primes, each taking the bits that make their rounding errors equal.
  const transform = stages(scheme, true);
  const inherent = scheme.wirePrime * scheme.slots * 2;
  const gain = (INPUT_SCALE * exponential.inputUnit * lastPrime * nextPrime) / inherent;
  const precision = Math.cbrt(transform.reduce((left, stage) => left / roundingError(stage), gain));

  let both = builder.switchKey(builder.input("raise", scheme.chain.length), scheme.keys.toMain);
  for (const [index, stage] of transform.entries()) {
    both = applyStage(builder, both, stage, precision * roundingError(stage));
    if (index === 1) both = builder.rescale(both);
  }
  // Keys are switched before rescaling: their error is biased, and would ruin a few slots after.
  const mirror = builder.conjugate(both);
  const planes = [
    builder.add(both, mirror),
    builder.combine([[builder.subtract(mirror, both), complex(0, 1)]]),
  ];
  const [{ register, scale }] = planes.map((plane) => {
    const mask = exponential.apply(builder, {
      register: builder.rescale(plane),
      scale: INPUT_SCALE,
    });
    builder.output("store", mask.register);
    return mask;
  });
  return { program: builder.finish(), limbs: builder.limbs(register), scale };
}
