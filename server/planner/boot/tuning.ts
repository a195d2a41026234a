import type { PresetName } from "../../scheme.ts";

/** How the boot lane spends a preset's bits. */
export interface Tuning {
  /** c1 is raised as a fraction of two to this power. */
  raisedBits: number;
  /** The scale at which the exponential starts. The chain then sets all the others. */
  inputScale: number;
  squarings: number;
  /** The mask's error in radians. A test on OpenFHE holds the engine to these. */
  maskError: { approximation: number; gaussian: number; laplace: number };
  /** Scales to try for c0's plaintext. A finer one is more exact, and leaves fewer levels. */
  phaseScales: number[];
  /** The angle, in radians, at which the end of a range travels when there is no table. */
  amplitude: number;
  /** The least that a value's largest raw magnitude may be: in a product, and in a key switch. */
  leastPeak: number;
  switchingPeak: number;
  /** The same within SlotToCoeff, which spreads an error in a few slots over many coefficients. */
  transformPeak: number;
  /**
   * The inverse of the relative error of a stage of SlotToCoeff: the least that levels are kept
   * for, enough to shed limbs, and the most that is useful.
   */
  precision: { least: number; enough: number; most: number };
}

export const TUNING: Record<PresetName, Tuning> = {
  video: {
    raisedBits: 30,
    inputScale: 2 ** 33,
    squarings: 4,
    maskError: { approximation: 2.35e-5, gaussian: 4.3e-5, laplace: 3.1e-5 },
    phaseScales: [2 ** 22, 2 ** 20, 2 ** 19, 2 ** 18],
    amplitude: 0.55,
    leastPeak: 2 ** 26,
    switchingPeak: 2 ** 43,
    transformPeak: 2 ** 34,
    precision: { least: 2 ** 15.5, enough: 2 ** 17, most: 2 ** 19 },
  },
  deep: {
    raisedBits: 40,
    inputScale: 2 ** 44,
    squarings: 5,
    maskError: { approximation: 1.5e-9, gaussian: 3.5e-8, laplace: 4.2e-8 },
    phaseScales: [2 ** 33, 2 ** 31],
    amplitude: 0.18,
    leastPeak: 2 ** 35,
    switchingPeak: 2 ** 54,
    transformPeak: 2 ** 46,
    precision: { least: 2 ** 22.5, enough: 2 ** 25, most: 2 ** 27 },
  },
};
