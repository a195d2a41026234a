import type { Scheme } from "../../scheme.ts";
import type { Wire } from "../flow.ts";
import type { Program } from "../program.ts";
import { Builder } from "./builder.ts";
import { complex } from "./complex.ts";
import { Exponential } from "./exponential.ts";
import { standalone } from "./link.ts";
import { applyStage, roundingError, stages } from "./slot-fft.ts";
import { TUNING } from "./tuning.ts";

/** The costly half of Small-Boot, which needs only c1 and serves every pipeline. */
export interface MaskPlan {
  /**
   * From c1 to two stored ciphertexts: exp(2πi·c1·s/q) for each plane. It takes c1, or c0 and then
   * c1, as fractions of 2^`raisedBits`.
   */
  program: Program;
  limbs: number;
  scale: number;
}

const plans = new WeakMap<Scheme, MaskPlan>();

export function maskPlan(scheme: Scheme): MaskPlan {
  const plan = plans.get(scheme) ?? planMask(scheme);
  plans.set(scheme, plan);
  return plan;
}

function planMask(scheme: Scheme): MaskPlan {
  const { raisedBits, inputScale, squarings } = TUNING[scheme.name];
  const builder = new Builder(scheme);
  // A coefficient of c1·s/q sums as many terms as the secret has, each at most one half.
  const exponential = new Exponential(scheme.ring.sparseWeight / 2, squarings);
  const [lastPrime, nextPrime] = scheme.chain.toReversed();

  // Three stages share two primes, each taking the bits that make their rounding errors equal.
  const transform = stages(scheme, true);
  const inherent = 2 ** raisedBits * scheme.slots * 2;
  const gain = (inputScale * exponential.inputUnit * lastPrime * nextPrime) / inherent;
  const precision = Math.cbrt(transform.reduce((left, stage) => left / roundingError(stage), gain));

  const c1: Wire<Uint8Array> = { pass: 0, perTile: false, depth: 0, inputs: [] };
  let both = builder.switchKey(builder.input("raise", c1, scheme.chain.length), scheme.keys.toMain);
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
  const masks = planes.map((plane) =>
    exponential.apply(builder, { register: builder.rescale(plane), scale: inputScale }),
  );
  const program = standalone(
    builder,
    masks.map(({ register }) => builder.output("store", register)),
  );
  return { program, limbs: builder.limbs(masks[0].register), scale: masks[0].scale };
}
