import { VeilcastError } from "./errors.ts";
import { checkShape, isBytes, type Shape } from "./protocol/limits.ts";
import type { Batch, Snapshot } from "./session/host.ts";
import { frameOf, framesOf, isCopyOfResult, isLive, isPicture } from "./sources/index.ts";
import type { Frame, Input, Inputs, ProcessedFrame } from "./types.ts";

const resultBuffers = new WeakSet<ArrayBufferLike>();

/** Notes results on their way out, so that one is known if it comes back in as a frame. */
export function noted(results: ProcessedFrame[]): ProcessedFrame[] {
  for (const { data, values = data } of results) resultBuffers.add(data.buffer).add(values.buffer);
  return results;
}

/** A checked copy, so that the caller can reuse its buffers at once. Pictures take this shape. */
export function snapshot(input: Input, shape: Shape): Snapshot[] {
  const frames = [input]
    .flat()
    .map((each) => copyOf(isPicture(each) ? frameOf(each, shape) : each));
  if (frames.length === 0 || frames.some((frame) => !sameShape(frame, frames[0]))) {
    throw new VeilcastError("bad-frame", "A pipeline's inputs must be frames of one shape.");
  }
  return frames;
}

/** Gathers up to `batch` inputs of one shape. Those before a bad one still go through. */
export async function* batchesOf(
  inputs: Inputs,
  job: () => Shape & { batch: number },
  signal: AbortSignal,
): AsyncGenerator<Batch> {
  const batch: Batch = [];
  try {
    for await (const input of isLive(inputs) ? framesOf(inputs, job(), { signal }) : inputs) {
      const frames = snapshot(input, job());
      if (batch.length > 0 && !sameShape(batch[0][0], frames[0])) yield batch.splice(0);
      if (batch.push(frames) >= job().batch) yield batch.splice(0);
    }
  } finally {
    if (batch.length > 0) yield batch;
  }
}

function copyOf(frame: Frame): Snapshot {
  const { width, height, channels, data } = frame ?? {};
  checkShape({ width, height, channels });
  const isReal = /^\[object Float(32|64)Array]$/.test(Object.prototype.toString.call(data));
  if (!isReal && !isBytes(data)) {
    throw new VeilcastError(
      "bad-frame",
      "A frame's data must be a Uint8Array, or an array of floats.",
    );
  }
  const length = width * height * channels;
  if (data.length !== length) {
    const message = `A frame of ${width}×${height}×${channels} needs ${length} samples, not ${data.length}.`;
    throw new VeilcastError("bad-frame", message);
  }
  const copy = isReal ? new Float64Array(data) : new Uint8Array(data);
  const fedBack = resultBuffers.has(data.buffer) || isCopyOfResult(frame);
  return { width, height, channels, data: copy, fedBack };
}

function sameShape(a: Frame, b: Frame): boolean {
  return a.width === b.width && a.height === b.height && a.channels === b.channels;
}
