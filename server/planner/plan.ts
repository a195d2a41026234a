import { arcsineTable } from "#wasm";
import { VeilcastError } from "../../web/sdk/errors.ts";
import type { Manifest } from "../../web/sdk/protocol/control.ts";
import type { Layout } from "../../web/sdk/protocol/layout.ts";
import { checkShape, type Shape } from "../../web/sdk/protocol/limits.ts";
import type { Pipeline } from "../language/pipeline.ts";
import type { Signal } from "../language/signal.ts";
import { bytesOf, type Scheme } from "../scheme.ts";
import { Builder } from "./builder.ts";
import { finishBoot, MID_GREY, phases } from "./finish.ts";
import { haloOf } from "./halo.ts";
import { lower } from "./lower.ts";
import { maskPlan } from "./mask.ts";
import type { Program } from "./program.ts";
import { exportReply } from "./reply.ts";
import { chooseTiling } from "./tiling.ts";
import { chooseWidths, type ErrorModel, type Widths } from "./widths.ts";

/** How one pipeline runs on frames of one shape. */
export interface Plan {
  manifest: Manifest;
  layout: Layout;
  /** From a tile's mask and `phases` to its reply, in one limb. */
  finish: Program;
  /** The inputs of `finish` that follow the mask. */
  phases(c0: Uint32Array): Uint8Array[];
  widths: Widths;
  errorModel: ErrorModel;
  /** The error in grey levels, before rounding, that a sample exceeds only by `MISS_CHANCE`. */
  errorBound: number;
}

/** Scales to try for c0's plaintext. A finer one is more exact, and leaves less for the pipeline. */
const PHASE_SCALES = [22, 21, 20, 19, 18].map((bits) => 2 ** bits);
/** The model is of first order, so a little of the allowed error is held back. */
const MARGIN = 0.98;
const MAX_RESULT = 2 ** 15 - 2;

export function plan(scheme: Scheme, pipeline: Pipeline, shape: Shape): Plan {
  checkShape(shape);
  const refuse = (cause: string): never => {
    throw new VeilcastError("cannot-plan", `The pipeline "${pipeline.name}" ${cause}.`);
  };
  const { tiling, layout } =
    chooseTiling(scheme, shape, haloOf(pipeline.result)) ??
    refuse("has a window too large for a ciphertext");
  const exact = onlyMovesLevels(pipeline.result);

  for (const phaseScale of PHASE_SCALES) {
    const builder = new Builder(scheme);
    const frame = finishBoot(builder, maskPlan(scheme), phaseScale);
    const result = lower(builder, pipeline.result, frame, tiling.stride);
    if (!(Math.max(-result.low, result.high) <= MAX_RESULT)) {
      refuse(`has results from ${result.low} to ${result.high}, past ±${MAX_RESULT}`);
    }
    // The reply spans every result and its error, so that nothing wraps around.
    const slack = exact ? 0 : 1;
    const low = Math.round(result.low) - slack;
    const span = Math.round(result.high) + slack - low + 1;
    const noise = exportReply(builder, result, span);
    if (!noise) continue;

    const errorModel = {
      noise,
      upSpan: 2 * Math.PI * MID_GREY,
      downSpan: span,
      secretWeight: scheme.preset.mainWeight,
    };
    const { bound, ...widths } =
      chooseWidths(errorModel, MARGIN * (exact ? 0.5 : 1)) ??
      refuse("magnifies noise past one grey level");
    const origin = Math.round((((result.offset - low + 0.5) / span) % 1) * 2 ** 32) >>> 0;
    const up = { bits: widths.up, table: [...arcsineTable()] };
    return {
      manifest: { preset: scheme.name, lane: "boot", tiling, up, down: { origin, span, low } },
      layout,
      finish: builder.finish(),
      phases: (c0) => phases(c0, widths.up, scheme.slots, phaseScale).map(bytesOf),
      widths,
      errorModel,
      errorBound: bound,
    };
  }
  return refuse("multiplies too deeply for one bootstrap");
}

/** Whether each result is a whole number that follows one pixel, level for level. Such results are exact. */
function onlyMovesLevels({ taps, constant }: Signal): boolean {
  const follows = taps.every(
    ({ source, weight }) => source.kind === "input" && Math.abs(weight) === 1,
  );
  return follows && taps.length <= 1 && Number.isInteger(constant);
}
