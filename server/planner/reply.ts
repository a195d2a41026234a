import type { Builder } from "./builder.ts";
import { Noise } from "./noise.ts";
import { applyStage, roundingError, stages } from "./slot-fft.ts";
import { rescale, swing, type Value } from "./value.ts";

/** The inverse of a stage's relative error: the least allowed, enough, and the most that is useful. */
const PRECISION = { least: 2 ** 14, enough: 2 ** 17, most: 2 ** 19 };
/** A scale below this, across the whole span, would feel the error of a key switch. */
const LEAST_SWITCHING_SCALE = 2 ** 44;

/**
 * SlotToCoeff. Exports one limb whose modulus spans `span` grey levels, and gives the error of
 * the result; or gives nothing if too few limbs are left.
 */
export function exportReply(builder: Builder, result: Value, span: number): Noise | undefined {
  const { chain } = builder.scheme;
  const [first, second, third] = stages(builder.scheme, false);
  const allErrors = roundingError(first) * roundingError(second) * roundingError(third);
  /** What the three gains must multiply to. Rescaling does not change it. */
  const gainAt = (limbs: number, scale: number): number =>
    chain.slice(0, limbs).reduce((modulus, prime) => modulus * prime) / (span * scale);
  const precisionAt = (limbs: number, scale: number): number =>
    Math.cbrt(Math.abs(gainAt(limbs, scale)) / allErrors);

  // Every limb shed makes ten rotations cheaper.
  let value = result;
  for (let limbs = builder.limbs(value.register); limbs > 2; limbs--) {
    if (precisionAt(limbs - 1, value.scale) >= PRECISION.enough) {
      value = { ...value, register: builder.drop(value.register, limbs - 1) };
    } else if ((span * Math.abs(value.scale)) / chain[limbs - 1] >= LEAST_SWITCHING_SCALE) {
      value = rescale(builder, value);
    } else break;
  }
  const limbs = builder.limbs(value.register);
  const precision = Math.min(PRECISION.most, precisionAt(limbs, value.scale));
  if (precision < PRECISION.least) return undefined;

  const [secondGain, thirdGain] = [second, third].map((stage) => precision * roundingError(stage));
  let register = applyStage(
    builder,
    value.register,
    first,
    gainAt(limbs, value.scale) / (secondGain * thirdGain),
  );
  while (builder.limbs(register) > 2) register = builder.rescale(register);
  register = builder.rescale(applyStage(builder, register, second, secondGain));
  builder.output("export", applyStage(builder, register, third, thirdGain));
  return Noise.sum([
    value.noise,
    Noise.of("reply", "gaussian", (Math.sqrt(3) * swing(value)) / precision),
  ]);
}
