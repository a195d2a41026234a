/**
 * CoeffToSlot and SlotToCoeff: the FFT between a polynomial's slots and its coefficients in sample
 * order, merged into three stages. Each stage has two rotation keys, a baby step and a giant step.
 */
import type { Scheme } from "../../scheme.ts";
import type { Builder, Register } from "./builder.ts";

export interface Stage {
  /** The stage merges the layers that pair slots from `step` apart up to `period / 2` apart. */
  step: number;
  period: number;
  giant: number;
  /** Its diagonals lie at `first + k × step`, for k below `count`. */
  first: number;
  count: number;
  /** How far the slots are displaced when the stage begins. */
  shift: number;
  toSlots: boolean;
}

/**
 * A transform's stages, in the order run. Keys only rotate forwards, so a stage whose first
 * diagonal is negative leaves the slots displaced. The widest stage wraps around, so it can start
 * at any diagonal, and starts where the displacements cancel.
 */
export function stages(scheme: Scheme, toSlots: boolean): Stage[] {
  const [lowStep, lowGiant, midStep, midGiant, topStep, topGiant] = scheme.keys.rotations.keys();
  const rising = [
    { step: lowStep, giant: lowGiant, period: midStep, first: -midStep, count: 2 * midStep },
    {
      step: midStep,
      giant: midGiant,
      period: topStep,
      first: midStep - topStep,
      count: (2 * topStep) / midStep - 1,
    },
    {
      step: topStep,
      giant: topGiant,
      period: scheme.slots,
      first: topStep,
      count: scheme.slots / topStep,
    },
  ];
  let shift = 0;
  return (toSlots ? rising.toReversed() : rising).map((stage) => {
    const before = shift;
    shift -= stage.first;
    return { ...stage, shift: before, toSlots };
  });
}

/**
 * The relative error, times the gain, that rounding a stage's diagonals to integers adds. A
 * diagonal with a short period is a polynomial with few terms to round.
 */
export function roundingError({ period, step, count }: Stage): number {
  return Math.sqrt(((2 * period) / 12) * (count / (period / step)));
}

/** Applies one stage, whose entries all have magnitude `gain`. It does not rescale. */
export function applyStage(
  builder: Builder,
  input: Register,
  stage: Stage,
  gain: number,
): Register {
  const { step, giant, first, count, shift } = stage;
  const babies = [input];
  while (babies.length < giant / step) babies.push(builder.rotate(babies[babies.length - 1], step));

  let total: Register | undefined;
  for (let g = Math.ceil(count / babies.length) - 1; g >= 0; g--) {
    const pairs = babies.slice(0, count - g * babies.length).flatMap((baby, b) => {
      const values = cachedDiagonal(
        builder.scheme,
        stage,
        first + g * giant + b * step,
        shift - first - g * giant,
      );
      return values ? [[baby, builder.constant(values, gain, builder.limbs(input))] as const] : [];
    });
    const sum = builder.dot(pairs);
    total = total === undefined ? sum : builder.add(builder.rotate(total, giant), sum);
  }
  return total as Register;
}

const diagonals = new Map<string, Float64Array | undefined>();

/** Gives nothing for a diagonal of zeros. */
function cachedDiagonal(
  scheme: Scheme,
  stage: Stage,
  offset: number,
  start: number,
): Float64Array | undefined {
  const key = [scheme.name, stage.toSlots, stage.step, offset].join();
  if (!diagonals.has(key)) {
    const values = diagonal(scheme, stage, offset, start);
    diagonals.set(key, values.some((value) => value !== 0) ? values : undefined);
  }
  return diagonals.get(key);
}

/** One period of the diagonal that multiplies slot `row + offset`, starting from row `start`. */
function diagonal(scheme: Scheme, stage: Stage, offset: number, start: number): Float64Array {
  const { period, step, toSlots } = stage;
  const order = 4 * period;
  const powers = [1];
  while (powers.length < period) powers.push((powers[powers.length - 1] * 5) % order);

  const values = new Float64Array(2 * period);
  for (let at = 0; at < period; at++) {
    const row = (start + at) & (period - 1);
    const column = period === scheme.slots ? (row + offset) & (period - 1) : row + offset;
    if (column < 0 || column >= period) continue;
    // Slot j holds the value at ζ^(5^j), and the inverse is the conjugate transpose.
    const [slot, sample] = toSlots ? [column, row] : [row, column];
    let exponent = 0;
    for (let bit = step; bit < period; bit *= 2) if (sample & bit) exponent += period / (2 * bit);
    const angle = ((toSlots ? -2 : 2) * Math.PI * ((powers[slot] * exponent) % order)) / order;
    values[2 * at] = Math.cos(angle);
    values[2 * at + 1] = Math.sin(angle);
  }
  return values;
}
