import type { Frame, Job, Listeners, Veil } from "../../web/sdk/types.ts";
import { openSink, openSource, type Picture, type Sink, type Source } from "./media/index.ts";
import { ProgressBar } from "./progress-bar.ts";
import { addFrame, createReport, emptyTotals, type Report, type Totals } from "./report.ts";

export interface FileJob {
  input: string;
  output: string;
  /** The slow part. It is called only once both files are known to be good. */
  connect(options: Omit<Job, "pipeline"> & Listeners): Promise<Veil>;
  progressStream: NodeJS.WritableStream;
  signal: AbortSignal;
}

/** Sends a file's frames through a pipeline, and replaces the output only if all came back. */
export async function processFile(job: FileJob): Promise<Report> {
  let source: Source | undefined;
  let sink: Sink | undefined;
  let bar: ProgressBar | undefined;
  let veil: Veil | undefined;
  try {
    source = await openSource(job.input);
    sink = await openSink(job.output, source.frameCount);
    job.signal.throwIfAborted();

    bar = new ProgressBar(source.frameCount, job.progressStream);
    veil = await job.connect({ ...source.shape, onProgress: (progress) => bar?.update(progress) });
    const totals = await pumpFrames(source, veil, sink, bar);
    job.signal.throwIfAborted();
    await sink.commit();
    return createReport(veil.info, totals);
  } finally {
    bar?.stop();
    await Promise.allSettled([sink?.close(), veil?.close(), source?.close()]);
  }
}

async function pumpFrames(
  source: Source,
  veil: Veil,
  sink: Sink,
  bar: ProgressBar,
): Promise<Totals> {
  // The SDK pulls only a few frames ahead of its results, which keeps this queue short.
  const inFlight: Picture[] = [];
  async function* frames(): AsyncGenerator<Frame> {
    for await (const picture of source.pictures()) {
      inFlight.push(picture);
      yield picture.frame;
    }
  }

  const totals = emptyTotals();
  bar.setFramesDone(0);
  for await (const processed of veil.stream(frames())) {
    addFrame(totals, processed.stats);
    bar.setFramesDone(totals.frames);
    // Compressing an image takes a time that depends on it, which a later close would reveal.
    if (totals.frames === source.frameCount) await veil.close();
    await sink.write(processed, inFlight.shift() as Picture);
  }
  if (totals.frames !== source.frameCount) {
    throw new Error(`${totals.frames} frames came back, and the input had ${source.frameCount}`);
  }
  return totals;
}
