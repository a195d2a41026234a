import type { Scheme } from "../../scheme.ts";
import { Noise } from "../analysis/noise.ts";
import type { Wire } from "../flow.ts";
import type { Builder, Register } from "./builder.ts";
import { applyStage, roundingError, stages } from "./slot-fft.ts";
import { TUNING } from "./tuning.ts";
import { centred, headroom, limbsOf, packed, peak, rescale, swing, type Value } from "./value.ts";

/** One limb whose coefficients are turns: (value − the middle of its range) / span. */
export interface Exported {
  wire: Wire<Uint8Array>;
  noise: Noise;
}

/** The headroom that SlotToCoeff needs for this precision, if a turn is `spread` times the peak. */
export function headroomFor(scheme: Scheme, precision: number, spread: number): number {
  const errors = stages(scheme, false).reduce(
    (product, stage) => product * roundingError(stage),
    1,
  );
  return Math.log2(precision ** 3 * errors * spread);
}

/** SlotToCoeff. */
export function toCoefficients(builder: Builder, result: Value, span: number): Exported {
  const { scheme } = builder;
  const { precision: wanted, switchingPeak, transformPeak } = TUNING[scheme.name];
  const precisionOf = (value: Value): number =>
    2 ** ((headroom(builder, value) - headroomFor(scheme, 1, span / swing(value))) / 3);

  // Every limb shed makes ten rotations cheaper.
  let value = centred(builder, packed(builder, result));
  for (let limbs = limbsOf(builder, value); limbs > 2; limbs--) {
    const dropped = { ...value, parts: [builder.drop(value.parts[0], limbs - 1)] };
    if (precisionOf(dropped) >= wanted.enough) value = dropped;
    else if (peak(value) / scheme.chain[limbs - 1] >= switchingPeak)
      value = rescale(builder, value);
    else break;
  }
  const precision = Math.min(wanted.most, precisionOf(value));
  const [first, second, third] = stages(scheme, false);
  const [secondGain, thirdGain] = [second, third].map((stage) => precision * roundingError(stage));
  const modulus = (limbs: number): number => scheme.chain.slice(0, limbs).reduce((a, b) => a * b);
  /** Rescales while one turn stays large enough for the stages whose gains are still to come. */
  const shed = (register: Register, toCome: number, least: number): Register => {
    const limbs = builder.limbs(register);
    const can = limbs > 1 && modulus(limbs - 1) / toCome >= least;
    return can ? shed(builder.rescale(register), toCome, least) : register;
  };

  const firstGain =
    modulus(limbsOf(builder, value)) / (span * value.scale * secondGain * thirdGain);
  let register = applyStage(builder, value.parts[0], first, firstGain);
  register = applyStage(
    builder,
    shed(register, secondGain * thirdGain, transformPeak),
    second,
    secondGain,
  );
  register = applyStage(builder, shed(register, thirdGain, transformPeak), third, thirdGain);
  const error = Noise.of(
    `transform ${register}`,
    "gaussian",
    (Math.sqrt(3) * swing(value)) / precision,
  );
  return {
    wire: builder.output("export", shed(register, 1, 1)),
    noise: Noise.sum([value.noise, error]),
  };
}
