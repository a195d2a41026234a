/**
 * The cheap half of Small-Boot. With c0 + c1·s = q·asin(x)/2π for a pixel x in [−1, 1], the mask
 * times the plaintext exp(2πi·c0/q) has x as its imaginary part.
 */
import type { Builder } from "./builder.ts";
import type { MaskPlan } from "./mask.ts";
import { Noise } from "./noise.ts";
import type { Value } from "./value.ts";

/** The grey level that travels as zero, which is also the amplitude of the sine. */
export const MID_GREY = 127.5;

/** The mask's error in grey levels. A test on OpenFHE holds the engine to these. */
export const MASK_ERROR = { approximation: 0.003, gaussian: 0.0055, laplace: 0.004 };

/** Reads a mask and the two plaintexts that `phases` makes, and gives the frame in slots. */
export function finishBoot(builder: Builder, mask: MaskPlan, phaseScale: number): Value {
  const masks = [0, 1].map(() => builder.input("load", mask.limbs));
  const [first, second] = masks.map((plane) =>
    builder.dot([[plane, builder.input("encode", mask.limbs)]]),
  );
  // One conjugation takes both planes' real parts, as the second is already times i.
  const register = builder.add(
    builder.add(first, second),
    builder.conjugate(builder.subtract(first, second)),
  );
  const phaseError = (MID_GREY * Math.sqrt(builder.scheme.degree / 24)) / phaseScale;
  const noise = Noise.sum([
    Noise.of("upload", "upload", 1),
    Noise.of("transform", "gaussian", Math.hypot(MASK_ERROR.gaussian, phaseError)),
    Noise.of("exponential", "laplace", MASK_ERROR.laplace),
    Noise.bias(MASK_ERROR.approximation),
  ]);
  return {
    register,
    scale: (2 * mask.scale * phaseScale) / MID_GREY,
    offset: MID_GREY,
    low: 0,
    high: 255,
    noise,
  };
}

/** The slots of each plane's plaintext: exp(2πi·c0/q) over i for the first, and plain for the second. */
export function phases(
  c0: Uint32Array,
  bits: number,
  slots: number,
  phaseScale: number,
): Float64Array[] {
  return [0, 1].map((plane) => {
    const values = new Float64Array(2 * slots);
    const turns = c0.subarray(plane * slots, (plane + 1) * slots);
    for (let slot = 0; slot < turns.length; slot++) {
      const angle = 2 * Math.PI * (turns[slot] / 2 ** bits - (1 - plane) / 4);
      values[2 * slot] = phaseScale * Math.cos(angle);
      values[2 * slot + 1] = phaseScale * Math.sin(angle);
    }
    return values;
  });
}
