import type { Scheme } from "../scheme.ts";

/**
 * The keys whose rotations add up to `slots`. Each key's step divides the next one's, so taking
 * the largest that fits gives the shortest list.
 */
export function rotationSteps(scheme: Scheme, slots: number): number[] {
  const keys: number[] = [];
  let left = slots % scheme.slots;
  for (const [step, key] of [...scheme.keys.rotations].reverse()) {
    for (; left >= step; left -= step) keys.push(key);
  }
  return keys;
}
