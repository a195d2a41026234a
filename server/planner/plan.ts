import { VeilcastError } from "../../web/sdk/errors.ts";
import { Layout } from "../../web/sdk/protocol/layout.ts";
import {
  checkShape,
  MAX_AIDS,
  MAX_BATCH,
  MAX_HISTORY,
  type Shape,
} from "../../web/sdk/protocol/limits.ts";
import { aidOperands, type Manifest } from "../../web/sdk/protocol/manifest.ts";
import type { Lane } from "../../web/sdk/types.ts";
import type { Pipeline } from "../language/pipeline.ts";
import { StepError } from "../language/step.ts";
import type { Scheme } from "../scheme.ts";
import { recallOf } from "./analysis/reach.ts";
import { publicC1Bits } from "./analysis/upload.ts";
import { errorBounds } from "./analysis/widths.ts";
import { planBoot } from "./boot/plan.ts";
import { heldBytes, type Stage } from "./flow.ts";
import { obstacle, planLive } from "./live.ts";
import { type LanePlan, Task } from "./task.ts";
import { chooseTiling, type Tiled } from "./tiling.ts";

export interface Request extends Shape {
  /** Default: `live` if it can run the pipeline. */
  lane?: Lane;
  /** The most frames that may share ciphertexts. Default 1. */
  batch?: number;
  publicKey?: boolean;
}

/** How one pipeline runs on frames of one shape. */
export interface Plan extends Pick<LanePlan, "widths" | "aidWidths" | "models" | "depth"> {
  scheme: Scheme;
  shape: Shape;
  manifest: Manifest;
  stages: Stage[];
  /** The terms in the results' last sums, which on the live lane are all the work. */
  taps: number;
  /** The bytes of ciphertexts that the server keeps from one pass or frame to the next. */
  heldBytes: number;
}

const MAX_HELD_BYTES = 2 ** 31;

/** Refuses, naming the step and the cause, whatever it cannot run within its promise. */
export function plan(scheme: Scheme, pipeline: Pipeline, request: Request): Plan {
  const { width, height, channels } = request;
  const shape = { width, height, channels };
  checkShape(shape);
  try {
    const task = new Task(scheme, pipeline, pipeline.graph(shape), request.publicKey ?? false);
    const lanes = request.lane ? [request.lane] : (["live", "boot"] as const);
    let outcome: Plan | StepError | undefined;
    for (const lane of lanes) {
      outcome = planLane(task, pipeline, shape, lane, request.batch ?? 1);
      if (!(outcome instanceof StepError)) return outcome;
    }
    throw outcome;
  } catch (cause) {
    if (!(cause instanceof StepError)) throw cause;
    throw new VeilcastError(
      "cannot-plan",
      `The pipeline "${pipeline.name}" cannot run: ${cause.message}.`,
      { cause },
    );
  }
}

export function layoutOf({ manifest, shape, scheme }: Plan, frames: number): Layout {
  return Layout.of(manifest, shape, frames, scheme.degree) as Layout;
}

function planLane(
  task: Task,
  pipeline: Pipeline,
  shape: Shape,
  lane: Lane,
  batch: number,
): Plan | StepError {
  const { scheme, graph, sources, views, goals } = task;
  const hindrance = lane === "live" ? obstacle(task) : undefined;
  if (hindrance) return hindrance;
  const aids = sources.filter(({ kind }) => kind === "aid");
  if (aids.length > MAX_AIDS.steps)
    return aids[0].step.fault(`is past the limit of ${MAX_AIDS.steps} client-aided steps`);

  // Sums and running state belong to one frame at a time.
  const alone = !graph.lattice || sources.some(({ kind }) => kind === "sum" || kind === "state");
  const fitting = Math.floor(MAX_BATCH.samples / (shape.width * shape.height * shape.channels));
  const maxBatch = alone ? 1 : Math.min(batch, MAX_BATCH.frames, fitting);
  const anywhere = [task.reaches.view([], { width: 1, height: 1, step: 1 })];
  const tiled = chooseTiling(scheme, {
    lane,
    stacked: graph.stacked,
    shape,
    views: views.length > 0 ? views : anywhere,
    maxBatch,
  });
  const [{ step }] = graph.results;
  if (!tiled) return step.fault("reads pixels too far apart to share a ciphertext");

  let outcome: LanePlan | StepError | undefined;
  for (const goal of goals) {
    outcome = (lane === "live" ? planLive : planBoot)(task, tiled, goal);
    if (!(outcome instanceof StepError)) break;
  }
  if (outcome instanceof StepError) return outcome;
  const { flow, widths, aidWidths, models, depth } = outcome as LanePlan;
  const stages = flow.stages();
  const held = tiled.layout.tiles * heldBytes(stages);
  if (held > MAX_HELD_BYTES) {
    const [needed, limit] = [held, MAX_HELD_BYTES].map((bytes) => (bytes / 2 ** 30).toFixed(1));
    return step.fault(
      `makes the server hold ${needed} GiB for frames of this size, past the limit of ${limit}`,
    );
  }
  const manifest = manifestOf(task, pipeline, tiled, outcome as LanePlan);
  if (aidOperands(manifest.rounds, tiled.layout.tiles) > MAX_AIDS.inBatch)
    return aids[0].step.fault(
      `hands the client over ${MAX_AIDS.inBatch} ciphertexts for frames of this size`,
    );
  const taps = graph.results.reduce((sum, { signal }) => sum + signal.taps.length, 0);
  return {
    scheme,
    shape,
    manifest,
    stages,
    taps,
    heldBytes: held,
    widths,
    aidWidths,
    models,
    depth,
  };
}

function manifestOf(task: Task, { inputs }: Pipeline, tiled: Tiled, planned: LanePlan): Manifest {
  const { lane, batch, tiling, stacked } = tiled;
  const { feeds, rounds, widths, models } = planned;
  const { form, view, graph } = task;
  const recall = recallOf(graph.results.map(({ signal }) => signal));
  // The client rounds bytes down, from a turn that starts half a level lower.
  const decodings = planned.decodings.map((each) => ({
    ...each,
    low: each.low + (form === "bytes" ? 0.5 : 0),
  }));
  return {
    preset: task.scheme.name,
    lane,
    inputs,
    batch,
    ...(recall <= MAX_HISTORY && { recall }),
    tiling,
    stacked,
    feeds,
    bits: widths.up,
    ...(task.publicKey && { c1Bits: publicC1Bits(task.scheme, widths.up) }),
    rounds,
    result:
      view && form !== "numbers"
        ? { form, view: view.grid, decodings, ...(graph.panels && { panels: graph.panels }) }
        : { form: "numbers", decodings },
    errorBound: Math.max(...models.map((model) => errorBounds(model)(widths))),
  };
}
