import { MAX_BATCH, type Shape } from "../../web/sdk/protocol/limits.ts";
import type { Input, Listeners, Veil } from "../../web/sdk/types.ts";
import { type Inputs, openInputs } from "./inputs.ts";
import { type Clip, openSink, type Picture, type Sink } from "./media/index.ts";
import type { Outline } from "./outline.ts";
import { ProgressBar } from "./progress-bar.ts";
import {
  addFrame,
  counted,
  createReport,
  emptyTotals,
  type Report,
  type Totals,
} from "./report.ts";

/** What the files decide of a job. */
export type Load = Shape & { batch: number };

export interface FileJob {
  inputs: readonly string[];
  output: string;
  /** An extension, without its dot, that overrides the output's own. */
  format?: string;
  /** Called once the files are known to be good. */
  outline(load: Load): Promise<Outline>;
  /** The slow part. It is called only once the files are known to suit the pipeline. */
  connect(options: Load & Listeners & Pick<Inputs, "range">): Promise<Veil>;
  progressStream: NodeJS.WritableStream;
  signal: AbortSignal;
}

/** Sends files' frames through a pipeline, and replaces the output only if all came back. */
export async function processFile(job: FileJob): Promise<Report> {
  let inputs: Inputs | undefined;
  let sink: Sink | undefined;
  let bar: ProgressBar | undefined;
  let veil: Veil | undefined;
  try {
    inputs = await openInputs(job.inputs, job.signal);
    sink = await openSink(job.output, inputs.clip, job.format);
    job.signal.throwIfAborted();

    bar = new ProgressBar(inputs.clip.frameCount, job.progressStream);
    const load = { ...inputs.shape, batch: batchFor(inputs.clip) };
    const outline = await job.outline(load);
    checkInputCount(outline.inputs, job.inputs.length);
    await sink.expect(outline.result);

    veil = await job.connect({
      ...load,
      range: inputs.range,
      onProgress: (progress) => bar?.update(progress),
    });
    const totals = await pumpFrames(inputs, veil, sink, bar);
    // Compressing takes a time that depends on the results, which a later close would reveal.
    await veil.close();
    job.signal.throwIfAborted();
    bar.showWriting();
    await sink.commit(job.signal);
    return createReport(veil.info, totals);
  } finally {
    bar?.stop();
    await Promise.allSettled([sink?.close(), veil?.close(), inputs?.close()]);
  }
}

/** The planner gathers only as many frames as pay, and at most `MAX_BATCH.samples`. */
function batchFor({ frameCount, frameRate = 1 }: Clip): number {
  // A stream may be live, so its frames wait for each other for a second at most.
  return Math.min(frameCount ?? Math.ceil(frameRate), MAX_BATCH.frames);
}

function checkInputCount(wanted: number, given: number): void {
  if (wanted === given) return;
  const advice = wanted > given ? "give each further one with --with FILE" : "leave out a --with";
  throw new Error(`the pipeline takes ${counted(wanted, "input")} and got ${given}; ${advice}`);
}

async function pumpFrames(
  inputs: Inputs,
  veil: Veil,
  sink: Sink,
  bar: ProgressBar,
): Promise<Totals> {
  // The SDK pulls only a few batches ahead of its results, which bounds this queue.
  const inFlight: Picture[] = [];
  async function* frames(): AsyncGenerator<Input> {
    for await (const { frames, original } of inputs.moments()) {
      inFlight.push(original);
      yield frames;
    }
  }

  const totals = emptyTotals();
  bar.setFramesDone(0, veil.info.batch);
  for await (const processed of veil.stream(frames())) {
    addFrame(totals, processed.stats);
    bar.setFramesDone(totals.frames, veil.info.batch);
    await sink.write(processed, inFlight.shift());
  }
  const sent = inputs.clip.frameCount ?? totals.frames + inFlight.length;
  if (totals.frames !== sent) {
    throw new Error(`${totals.frames} frames came back, and the input had ${sent}`);
  }
  return totals;
}
