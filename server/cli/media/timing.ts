import type { Clip } from "./types.ts";

export const DEFAULT_FRAME_RATE = 30;
/** The clock for frames that come unevenly. */
export const TICKS_PER_SECOND = 90_000;

/** Reads "30000:1001" or "30000/1001". Formats write an unknown ratio with a zero. */
export function parseRatio(text = ""): number | undefined {
  const [above, below] = text.split(/[:/]/).map(Number);
  const ratio = above / below;
  return above > 0 && ratio > 0 && Number.isFinite(ratio) ? ratio : undefined;
}

/** The simplest fraction within a part in a billion, by continued fractions. */
export function toFraction(ratio: number): [number, number] {
  let [above, below, lastAbove, lastBelow] = [1, 0, 0, 1];
  for (let rest = ratio; Math.abs(above / below - ratio) > ratio * 1e-9; rest = 1 / (rest % 1)) {
    const whole = Math.floor(rest);
    [above, lastAbove] = [whole * above + lastAbove, above];
    [below, lastBelow] = [whole * below + lastBelow, below];
  }
  return [above, below];
}

/** Containers round times to this, at the coarsest. */
const ROUNDING_SECONDS = 0.0011;

/** The timing of frames that start at these seconds, the last being the clip's end. */
export function timingOf(moments: readonly number[], statedRate?: number): Clip {
  const frameCount = moments.length - 1;
  const times = moments.map((moment) => moment - moments[0]);
  if (times.some((time, n) => n > 0 && !(time > times[n - 1]))) {
    return { frameCount, frameRate: statedRate };
  }
  const average = frameCount / times[frameCount];
  const drift = (rate: number): number =>
    times.slice(0, -1).reduce((most, time, n) => Math.max(most, Math.abs(time - n / rate)), 0);
  const lastSeconds = times[frameCount] - times[frameCount - 1];
  // One skipped frame is no reason to name another rate.
  const fits = (rate: number): boolean => drift(rate) * rate < 1.5 && lastSeconds * rate < 2.5;
  const frameRate = statedRate && fits(statedRate) ? statedRate : average;
  return { frameCount, frameRate, times: drift(frameRate) < ROUNDING_SECONDS ? undefined : times };
}
