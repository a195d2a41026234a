import { clampReals } from "#wasm";
import { VeilcastError } from "../errors.ts";
import { Layout, type Samples } from "../protocol/layout.ts";
import { MAX_AIDS, MAX_BATCH, MAX_CHANNELS, type Shape } from "../protocol/limits.ts";
import { aidOperands, type Feed, type Manifest } from "../protocol/manifest.ts";
import type { Info, Job } from "../types.ts";
import type { Batch, Snapshot } from "./host.ts";

type Range = readonly [low: number, high: number];

/** A job that the server has accepted, on a manifest that asks for no more than the job allows. */
export class Terms {
  readonly job: Job & Shape;
  readonly manifest: Manifest;
  readonly result: Info["result"];
  readonly degree: number;
  /** The last frames of each input, if the tiling sends them again with the next batch. */
  readonly #history: Samples[][] = [];
  #resultInHistory = false;

  constructor(job: Job & Shape, manifest: Manifest, degree: number) {
    this.job = job;
    this.manifest = manifest;
    this.degree = degree;
    const { result, stacked, feeds, batch, tiling, rounds } = manifest;
    const count = result.decodings.length;
    const { width, height } = result.form === "numbers" ? { width: count, height: 1 } : result.view;
    const channels = result.form === "numbers" ? 1 : count * (stacked ? job.channels : 1);
    this.result = { form: result.form, width, height, channels };

    const samples = job.width * job.height * job.channels;
    const faults = {
      "names another lane": job.lane !== undefined && manifest.lane !== job.lane,
      "names another kind of key": (manifest.c1Bits !== undefined) !== Boolean(job.publicKey),
      "needs the client's aid": rounds.length > 0 && !job.clientAided,
      "gathers too many frames":
        batch > (job.batch ?? 1) || (batch > 1 && batch * samples > MAX_BATCH.samples),
      "keeps frames outside a batch": batch === 1 && tiling.window.history > 0,
      "reads a channel twice":
        new Set(feeds.map(({ input, channel }) => `${input} ${channel}`)).size < feeds.length,
      "mixes ranges": new Set(feeds.map((feed) => String(rangeOf(feed)))).size > 1,
      "reads what the frames lack": feeds.some(
        ({ input, channel }) => input >= manifest.inputs || channel >= (stacked ? 1 : job.channels),
      ),
      "has too large a result":
        result.form === "numbers"
          ? batch > 1
          : width > job.width || height > job.height || channels > MAX_CHANNELS,
    };
    for (const [fault, found] of Object.entries(faults)) if (found) throw unusable(fault);

    if (aidOperands(rounds, this.layout(batch).tiles) > MAX_AIDS.inBatch)
      throw unusable("asks for too much aid");
  }

  layout(frames: number): Layout {
    const layout = Layout.of(this.manifest, this.job, frames, this.degree);
    if (!layout) throw unusable("has an unusable tiling");
    return layout;
  }

  /** Checks frames against the job, and gives each input's samples in the form that it takes. */
  samplesOf(batch: Batch): Samples[][] {
    const [{ job }, { inputs, feeds }] = [this, this.manifest];
    const [range] = feeds.map(rangeOf);
    for (const frames of batch) {
      const [{ width, height }] = frames;
      if (width !== job.width || height !== job.height) {
        throw badFrame(
          `The frame is ${width}×${height}, and the job is for ${job.width}×${job.height}.`,
        );
      }
      if (frames.length !== inputs) {
        throw badFrame(`The pipeline takes ${inputs} at once, and got ${frames.length} frames.`);
      }
    }
    return Array.from({ length: inputs }, (_, input) =>
      batch.map((frames) => {
        if (range) return inRange(frames[input], range, job.range);
        const data = frames[input].data as Samples;
        if (data instanceof Uint8Array || feeds.length === 0) return data;
        throw badFrame("The pipeline takes bytes, so a frame's data must be a Uint8Array.");
      }),
    );
  }

  /** Whether this batch may hold a decrypted result: among its frames, or in their history. */
  carriesResult(batch: Batch): boolean {
    const fedBack = batch.flat().some((frame) => frame.fedBack);
    this.#resultInHistory ||= fedBack && this.manifest.tiling.window.history > 0;
    return fedBack || this.#resultInHistory;
  }

  /** Puts each input's history before its frames. Before the first frame, that frame repeats. */
  withHistory(inputs: Samples[][]): Samples[][] {
    const { history } = this.manifest.tiling.window;
    return inputs.map((frames, input) => {
      const all = [...(this.#history[input] ?? Array(history).fill(frames[0])), ...frames];
      this.#history[input] = all.slice(frames.length);
      return all;
    });
  }
}

/** Nothing for a feed that takes bytes. */
function rangeOf({ encoding }: Feed): Range | undefined {
  return "gain" in encoding ? [encoding.low, encoding.high] : undefined;
}

/**
 * A value past the pipeline's range would wrap around, and could spoil its neighbours too. The
 * server names that range and sees a frame go missing, so values are held only to the client's own.
 */
function inRange(frame: Snapshot, allowed: Range, stated: Range | undefined): Float64Array {
  const data = frame.data as Samples;
  const [low, high] = data instanceof Uint8Array ? [0, 255] : (stated ?? []);
  if (low === undefined || high === undefined || !(low >= allowed[0] && high <= allowed[1])) {
    throw badFrame(
      `The pipeline takes floats from ${allowed.join(" to ")}, from a job whose range lies within that.`,
    );
  }
  if (data instanceof Uint8Array) return new Float64Array(data);
  // To refuse a result would tell the server what its reply decrypted to.
  if (frame.fedBack) return clampReals(data, low, high);
  // A bound such as 0.1 is a little larger as a 32-bit float.
  const [least, most] = [Math.min(low, Math.fround(low)), Math.max(high, Math.fround(high))];
  const at = data.findIndex((value) => !(value >= least && value <= most));
  if (at >= 0) throw badFrame(`Sample ${at} is outside the job's range, ${low} to ${high}.`);
  return data;
}

function badFrame(message: string): VeilcastError {
  return new VeilcastError("bad-frame", message);
}

function unusable(fault: string): VeilcastError {
  return new VeilcastError("bad-message", `The server's manifest ${fault}.`);
}
