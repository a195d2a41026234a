import { clampReals, Preset } from "#wasm";
import { parsing, VeilcastError } from "../errors.ts";
import { Layout, type Samples } from "../protocol/layout.ts";
import { MAX_AIDS, MAX_BATCH, MAX_CHANNELS, MAX_SAMPLES, type Shape } from "../protocol/limits.ts";
import { aidOperands, type Feed, type Manifest, panelsOf } from "../protocol/manifest.ts";
import type { Info, Job } from "../types.ts";
import type { Batch, Order, Snapshot } from "./host.ts";

type Range = readonly [low: number, high: number];

/** A job that the server has accepted, on a manifest that asks for no more than the job allows. */
export class Terms {
  readonly role: Order["type"];
  readonly job: Job & Shape;
  readonly manifest: Manifest;
  readonly result: Info["result"];
  readonly degree: number;
  /** The last frames of each input, if the tiling sends them again with the next batch. */
  readonly #history: Samples[][] = [];
  #resultInHistory = false;

  constructor(role: Order["type"], job: Job & Shape, manifest: Manifest) {
    const { preset, result, stacked, feeds, batch, tiling, rounds } = manifest;
    [this.role, this.job, this.manifest] = [role, job, manifest];
    this.degree = parsing(`The preset "${preset}"`, () => new Preset(preset)).degree;
    const { columns, rows } = panelsOf(result);
    const count = result.decodings.length / (columns * rows);
    const { width, height } = result.form === "numbers" ? { width: count, height: 1 } : result.view;
    const channels = result.form === "numbers" ? 1 : count * (stacked ? job.channels : 1);
    this.result =
      role === "publish"
        ? { form: "bytes", width: 0, height: 0, channels: 0 }
        : { form: result.form, width: columns * width, height: rows * height, channels };

    const samples = job.width * job.height * job.channels;
    const faults = {
      "names another lane": job.lane !== undefined && manifest.lane !== job.lane,
      "names another kind of key": (manifest.c1Bits !== undefined) !== Boolean(job.publicKey),
      "names another preset than the key's": role !== "job" && preset !== "video",
      "has panels of different channels": !Number.isInteger(count),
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
          : width > job.width ||
            height > job.height ||
            channels > MAX_CHANNELS ||
            ((role === "watch" || columns * rows > 1) &&
              columns * width * rows * height * channels > MAX_SAMPLES),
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
    if (this.role === "watch") return [];
    const [{ job }, { inputs, feeds }] = [this, this.manifest];
    const [range] = feeds.map(rangeOf);
    for (const frames of batch) {
      const [{ width, height, channels }] = frames;
      if (width !== job.width || height !== job.height) {
        throw badFrame(
          `The frame is ${width}×${height}, and the job is for ${job.width}×${job.height}.`,
        );
      }
      if (channels !== job.channels)
        throw badFrame(`The frame has ${channels} channels, and the job is for ${job.channels}.`);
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
