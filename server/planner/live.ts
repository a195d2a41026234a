/**
 * The live lane. Each feed is encoded in a unit that makes its weights whole numbers, so the
 * server only adds shifted copies of what it receives.
 */
import { LiveSum } from "#wasm-server";
import type { Feed } from "../../web/sdk/protocol/manifest.ts";
import type { SourceOf, Tap } from "../language/signal.ts";
import type { StepError } from "../language/step.ts";
import { Noise } from "./analysis/noise.ts";
import { middle } from "./analysis/ranges.ts";
import type { Reach } from "./analysis/reach.ts";
import { type Rounding, roundWeights } from "./analysis/rounding.ts";
import { uploadNoise } from "./analysis/upload.ts";
import { chooseWidths, type ErrorModel, type Widths } from "./analysis/widths.ts";
import { compute, delay, Flow, type Wire } from "./flow.ts";
import { type Goal, type LanePlan, type Task, turnOf } from "./task.ts";
import { distance, type Tiled } from "./tiling.ts";

/** Shares of the allowed error to try spending on rounded weights. */
const WEIGHT_SHARES = [0.5, 0.25, 0.1, 0.02];
/** A tile's filter runs in the server's own thread. This many taps hold it for about 50 ms. */
const MAX_TAPS = 4096;

/** One input's taps in every result, with whole weights. */
interface Input extends Rounding {
  source: SourceOf<"input">;
  taps: (Tap & { result: number })[];
}

/** Why the live lane cannot run a pipeline at all, if it cannot. */
export function obstacle({ sources, graph }: Task): StepError | undefined {
  const nonlinear = sources.findLast(({ kind }) => kind !== "input");
  if (nonlinear) return nonlinear.step.fault("needs the boot lane");
  const wide = graph.results.find(({ signal }) => signal.taps.length > MAX_TAPS);
  return wide?.step.fault(
    `reads over ${MAX_TAPS} pixels for each result, which needs the boot lane`,
  );
}

export function planLive(task: Task, tiled: Tiled, goal: Goal): LanePlan | StepError {
  // Results are sums of the same feeds, so all have one span.
  const span = Math.max(...goal.results.map(({ span }) => span));
  const options = WEIGHT_SHARES.flatMap((share) => {
    const inputs = roundedInputs(task, share * Math.min(...goal.results.map(({ limit }) => limit)));
    const models = goal.results.map(({ limit }, result) =>
      errorModel(task, inputs, result, span, limit),
    );
    const widths = chooseWidths(models, task.scheme.ring.finestRounding);
    return widths ? [{ inputs, models, widths }] : [];
  });
  const bits = ({ widths: { up, c0, c1 } }: { widths: Widths }): number => up + c0 + c1;
  const [best] = options.sort((a, b) => bits(a) - bits(b));
  if (!best)
    return task.graph.results[0].step.fault("has weights too fine for the live lane's bits");

  const { inputs, models, widths } = best;
  const centre = middle(task.ranges.input);
  const feeds = inputs.map(({ source: { input, channel }, unit }): Feed => {
    const gain = unit / span;
    const table = Array.from({ length: 256 }, (_, byte) => turnOf((byte - centre) * gain));
    return {
      input,
      channel,
      encoding: task.takesReals ? { ...task.ranges.input, gain } : { table },
    };
  });
  const decodings = task.graph.results.map(({ signal }, at) => {
    const { low } = goal.results[at];
    return { origin: turnOf((middle(task.ranges.of(signal)) - low) / span), span, low };
  });
  return {
    flow: flowOf(task, tiled, inputs, widths),
    feeds,
    rounds: [],
    decodings,
    widths,
    aidWidths: widths,
    models,
    depth: 0,
  };
}

function roundedInputs({ sources, graph, ranges }: Task, tolerance: number): Input[] {
  const all = graph.results.flatMap(({ signal }, result) =>
    signal.taps.map((tap) => ({ ...tap, result })),
  );
  const size = (ranges.input.high - ranges.input.low) / 2;
  return (sources as SourceOf<"input">[]).map((source) => {
    const taps = all.filter((tap) => tap.source === source);
    const ratios = taps.map(({ weight }) => ({ ratio: weight, size }));
    const { unit, factors, error } = roundWeights(ratios, tolerance / sources.length);
    // The sign stays with the server, so that the client's part is only a change of units.
    return {
      source,
      taps,
      error,
      unit: Math.abs(unit),
      factors: factors.map((factor) => factor * Math.sign(unit)),
    };
  });
}

function errorModel(
  { scheme, publicKey }: Task,
  inputs: readonly Input[],
  result: number,
  span: number,
  limit: number,
): ErrorModel {
  const [prime, secretWeight] = [Number(scheme.ring.wirePrime), scheme.ring.sparseWeight];
  // Each passage between a residue and a turn rounds down, in c0 and in every term of c1·s.
  const truncation = 1 / prime + (3 + 2 * secretWeight) / 2 ** 32;
  const noises = inputs.flatMap(({ taps, factors, error }, feed) => {
    const sample = Noise.sum([
      uploadNoise(scheme, publicKey, feed, span),
      Noise.bias(span * truncation),
    ]);
    const terms = taps.flatMap(({ dx, dy, ...tap }, at) =>
      tap.result === result ? [{ noise: sample, factor: factors[at], dx, dy }] : [],
    );
    return [...terms, Noise.bias(error)];
  });
  return { noise: Noise.sum(noises), span, secretWeight, limit };
}

function flowOf(task: Task, tiled: Tiled, inputs: readonly Input[], widths: Widths): Flow {
  const { ring, degree } = task.scheme;
  const flow = new Flow();
  const filters = inputs.flatMap(({ source, taps, factors }) => {
    const present = compute(
      [flow.upload(0, true, widths.up)],
      ([{ c0, liveC1 }]) => {
        const both = new Uint32Array(2 * degree);
        both.set(c0);
        both.set(liveC1(), degree);
        return both;
      },
      { bytes: 8 * degree },
    );
    const reads = taps.map((tap, at) => {
      const { rows, columns } = distance(
        tiled,
        tap,
        task.reaches.ofSource(source) as Reach,
        task.reach as Reach,
      );
      // A batch carries its earlier frames with it.
      return {
        result: tap.result,
        age: tiled.batch > 1 ? 0 : tap.dt,
        offset: rows + columns,
        weight: factors[at],
      };
    });
    return [...new Set(reads.map(({ age }) => age))].map((age) => ({
      wire: delay(present, age),
      reads: reads.filter((read) => read.age === age && read.weight !== 0),
    }));
  });

  for (const result of task.graph.results.keys()) {
    const own = filters.flatMap(({ wire, reads }) => {
      const used = reads.filter((read) => read.result === result);
      const [offsets, weights] = [
        Uint32Array.from(used, ({ offset }) => offset),
        Int32Array.from(used, ({ weight }) => weight),
      ];
      return used.length > 0 ? [{ wire, offsets, weights }] : [];
    });
    const wires: Wire<Uint32Array>[] = own.map(({ wire }) => wire);
    flow.reply(wires, { perTile: true }, (ciphertexts, counter, { layout, tile }) => {
      const sum = new LiveSum(ring);
      for (const [at, { offsets, weights }] of own.entries())
        sum.add(ciphertexts[at], offsets, weights);
      return sum.reply(counter, layout.results(tile), widths.c0, widths.c1);
    });
  }
  return flow;
}
