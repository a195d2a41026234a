import { applyBuiltIn, worstError } from "../../bench/plain-filters.ts";

/** How many grey levels the worst sample of `result` is from the plain filter of `frame`. */
export function errorOf(result, pipeline, frame) {
  return worstError(result.data, applyBuiltIn(pipeline, frame));
}

/** The largest difference between two frames' samples. */
export function distance(one, other) {
  return worstError(one.data, Float64Array.from(other.data));
}
