import type { Shape } from "../../web/sdk/protocol/limits.ts";
import type { Frame } from "../../web/sdk/types.ts";
import {
  type Clip,
  openSource,
  type Picture,
  type Source,
  STANDARD_STREAM,
} from "./media/index.ts";
import { counted } from "./report.ts";

/** A pipeline's input files, read in step. */
export interface Inputs {
  shape: Shape;
  range: Source["range"];
  /** The first file's, which the output takes after. */
  clip: Clip;
  /** A frame from each file, and the first file's picture, which the output takes after. */
  moments(): AsyncIterable<{ frames: Frame[]; original: Picture }>;
  close(): Promise<void>;
}

export async function openInputs(paths: readonly string[], signal?: AbortSignal): Promise<Inputs> {
  if (paths.filter((path) => path === STANDARD_STREAM).length > 1) {
    throw new Error("standard input can be only one of the inputs");
  }
  const sources: Source[] = [];
  const close = async (): Promise<void> => {
    await Promise.allSettled(sources.map((source) => source.close()));
  };
  try {
    for (const path of paths) sources.push(await openSource(path, signal));
    const channels = Math.max(...sources.map(({ shape }) => shape.channels));
    checkAlike(paths, sources, ({ shape }) => `is ${shape.width}×${shape.height}`);
    checkAlike(paths, sources, ({ frameCount }) =>
      frameCount ? `has ${counted(frameCount, "frame")}` : undefined,
    );
    checkAlike(paths, sources, ({ shape }) => {
      return `has ${shape.channels === 1 ? channels : shape.channels} channels`;
    });
    const [clip] = sources;
    const moments = () => readInStep(paths, sources, channels);
    const ends = sources.flatMap((source) => source.range ?? []);
    const range = ends.length > 0 ? ([Math.min(...ends), Math.max(...ends)] as const) : undefined;
    return { shape: { ...clip.shape, channels }, range, clip, moments, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Sources that cannot be described yet are passed over. */
function checkAlike(
  paths: readonly string[],
  sources: readonly Source[],
  describe: (source: Source) => string | undefined,
): void {
  const traits = sources.map(describe);
  const first = traits.findIndex(Boolean);
  const odd = traits.findIndex((trait) => trait && trait !== traits[first]);
  if (odd < 0) return;
  throw new Error(
    `the inputs must match: ${paths[first]} ${traits[first]} and ${paths[odd]} ${traits[odd]}`,
  );
}

async function* readInStep(
  paths: readonly string[],
  sources: readonly Source[],
  channels: number,
): ReturnType<Inputs["moments"]> {
  const readers = sources.map((source) => source.pictures()[Symbol.asyncIterator]());
  for (let count = 0; ; count++) {
    const steps = await Promise.all(readers.map((reader) => reader.next()));
    if (steps.every(({ done }) => done)) return;
    const short = steps.findIndex(({ done }) => done);
    if (short >= 0) {
      throw new Error(`the inputs must match: ${paths[short]} has only ${counted(count, "frame")}`);
    }
    const pictures: Picture[] = steps.map(({ value }) => value);
    yield { frames: pictures.map(({ frame }) => widened(frame, channels)), original: pictures[0] };
  }
}

/** Grey beside colour, such as a mask, serves every channel. */
function widened(frame: Frame, channels: number): Frame {
  if (frame.channels === channels) return frame;
  const Samples = frame.data instanceof Float64Array ? Float64Array : Uint8Array;
  const data = new Samples(frame.data.length * channels);
  for (let at = 0; at < data.length; at++) data[at] = frame.data[Math.floor(at / channels)];
  return { ...frame, channels, data };
}
