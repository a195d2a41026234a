/** What both lanes are asked for, and what each gives back. */
import type { Decoding, Feed, Grid, Manifest } from "../../web/sdk/protocol/manifest.ts";
import type { Graph, Pipeline } from "../language/pipeline.ts";
import { hasWholeWeights, type Source, sourcesOf } from "../language/signal.ts";
import type { PresetName, Scheme } from "../scheme.ts";
import { type Range, Ranges, widened } from "./analysis/ranges.ts";
import { type Reach, Reaches } from "./analysis/reach.ts";
import type { ErrorModel, Widths } from "./analysis/widths.ts";
import type { Flow } from "./flow.ts";

const BYTE: Range = { low: 0, high: 255 };
/** The client decodes bytes with 16-bit arithmetic. */
const MAX_LEVEL = 2 ** 15 - 32;
/** The errors to try for in real results that name no tolerance, relative to their range. */
const ACCURACIES: Record<PresetName, number[]> = {
  video: [2 ** -12, 2 ** -10, 2 ** -8],
  deep: [2 ** -18, 2 ** -17, 2 ** -16],
};

/** An error to stay under. */
export interface Goal {
  /** The least of the limits, each relative to its result's range. */
  accuracy: number;
  /** A reply's turn covers `span` from `low`: every result and its error, so that nothing wraps. */
  results: { limit: number; low: number; span: number }[];
}

export interface LanePlan {
  flow: Flow;
  feeds: Feed[];
  rounds: Manifest["rounds"];
  decodings: Decoding[];
  /** Of frames and results, and of client-aided steps. */
  widths: Widths;
  aidWidths: Widths;
  models: ErrorModel[];
  depth: number;
}

/** A fraction of a turn, as a word. */
export function turnOf(fraction: number): number {
  return Math.round((fraction % 1) * 2 ** 32) >>> 0;
}

/** A pipeline on one shape of frame, and what is known of it before a lane is chosen. */
export class Task {
  readonly scheme: Scheme;
  readonly graph: Graph;
  readonly sources: Source[];
  readonly ranges: Ranges;
  readonly reaches: Reaches;
  readonly takesReals: boolean;
  /** Whether frames come under a public key. */
  readonly publicKey: boolean;
  readonly form: Manifest["result"]["form"];
  /** Where the results lie, unless they are numbers. */
  readonly view: { reach: Reach; grid: Grid } | undefined;
  readonly #tolerance: number | undefined;

  constructor(scheme: Scheme, { range, tolerance }: Pipeline, graph: Graph, publicKey: boolean) {
    const signals = graph.results.map(({ signal }) => signal);
    this.scheme = scheme;
    this.graph = graph;
    this.sources = sourcesOf(signals);
    this.ranges = new Ranges(signals, range ? { low: range[0], high: range[1] } : BYTE);
    this.reaches = new Reaches(signals);
    this.takesReals = range !== undefined;
    this.publicKey = publicKey;
    this.#tolerance = tolerance;
    const imageForm = range || tolerance ? "reals" : "bytes";
    this.form = graph.lattice ? imageForm : "numbers";
    this.view = graph.lattice && this.reaches.view(signals, graph.lattice);
  }

  get reach(): Reach | undefined {
    return this.view?.reach;
  }

  /** Everything that is read out of tiles. */
  get views(): { reach: Reach; grid: Grid }[] {
    const sums = this.sources.flatMap((source) =>
      source.kind === "sum" ? [this.reaches.view([source.signal], source.over)] : [],
    );
    return this.view ? [this.view, ...sums] : sums;
  }

  /** From the most exact. */
  get goals(): Goal[] {
    const ranges = this.graph.results.map(({ signal, step }) => {
      const range = this.ranges.of(signal);
      const most = this.form === "bytes" ? MAX_LEVEL : Number.MAX_SAFE_INTEGER;
      if (Math.max(-range.low, range.high) <= most) return range;
      throw step.fault(`gives results from ${range.low} to ${range.high}, past ±${most}`);
    });
    if (this.form === "bytes")
      return [{ accuracy: 2 ** -8, results: ranges.map((range) => this.#levels(range)) }];
    const sizes = ranges.map(widened).map(({ low, high }) => high - low);
    const tolerance = this.#tolerance;
    const options = tolerance
      ? [sizes.map(() => tolerance)]
      : ACCURACIES[this.scheme.name].map((accuracy) => sizes.map((size) => size * accuracy));
    return options.map((limits) => ({
      accuracy: Math.min(2 ** -8, ...limits.map((limit, at) => limit / sizes[at])),
      results: limits.map((limit, at) => ({
        limit,
        low: ranges[at].low - 2 * limit,
        span: sizes[at] + 4 * limit,
      })),
    }));
  }

  /** Bytes are decoded by rounding down, so their turn starts half a level below a whole one. */
  #levels(range: Range): Goal["results"][number] {
    // A result that follows one pixel level for level must come back exactly.
    const exact = this.graph.results.every(
      ({ signal }) =>
        hasWholeWeights(signal) &&
        signal.taps.length <= 1 &&
        Math.abs(signal.taps[0]?.weight ?? 1) === 1,
    );
    // The error of a square may pass one level where it is clamped anyway.
    const slack = exact ? 0 : Math.ceil(Math.sqrt(Math.max(1, (range.high - range.low) / 255)));
    const low = Math.round(range.low) - slack;
    return {
      limit: exact ? 0.5 : 1,
      low: low - 0.5,
      span: Math.round(range.high) + slack - low + 1,
    };
  }
}
