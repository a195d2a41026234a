import type { Shape } from "../../web/sdk/protocol/limits.ts";
import type { Frame } from "../../web/sdk/types.ts";
import { openSource, type Picture, type Source } from "./media/index.ts";
import { counted } from "./report.ts";

/** A pipeline's input files, read in step. */
export interface Inputs {
  shape: Shape;
  range: Source["range"];
  frameCount: number;
  /** A frame from each file, and the first file's picture, which the output takes after. */
  moments(): AsyncIterable<{ frames: Frame[]; original: Picture }>;
  close(): Promise<void>;
}

export async function openInputs(paths: readonly string[]): Promise<Inputs> {
  const sources: Source[] = [];
  const close = async (): Promise<void> => {
    await Promise.allSettled(sources.map((source) => source.close()));
  };
  try {
    for (const path of paths) sources.push(await openSource(path));
    const channels = Math.max(...sources.map(({ shape }) => shape.channels));
    checkAlike(paths, sources, ({ shape }) => `is ${shape.width}×${shape.height}`);
    checkAlike(paths, sources, ({ frameCount }) => `has ${counted(frameCount, "frame")}`);
    checkAlike(paths, sources, ({ shape }) => {
      return `has ${shape.channels === 1 ? channels : shape.channels} channels`;
    });
    const [{ shape, frameCount }] = sources;
    const moments = () => readInStep(sources, channels);
    const ends = sources.flatMap((source) => source.range ?? []);
    const range = ends.length > 0 ? ([Math.min(...ends), Math.max(...ends)] as const) : undefined;
    return { shape: { ...shape, channels }, range, frameCount, moments, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function checkAlike(
  paths: readonly string[],
  sources: readonly Source[],
  describe: (source: Source) => string,
): void {
  const traits = sources.map(describe);
  const odd = traits.findIndex((trait) => trait !== traits[0]);
  if (odd < 0) return;
  throw new Error(
    `the inputs must match: ${paths[0]} ${traits[0]} and ${paths[odd]} ${traits[odd]}`,
  );
}

async function* readInStep(
  sources: readonly Source[],
  channels: number,
): ReturnType<Inputs["moments"]> {
  const readers = sources.map((source) => source.pictures()[Symbol.asyncIterator]());
  for (;;) {
    const steps = await Promise.all(readers.map((reader) => reader.next()));
    if (steps.some(({ done }) => done)) return;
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
