import { failure } from "../errors.ts";
import { createAtomicFile } from "./atomic-file.ts";
import { extensionOf, type OutputFormat, outputFormat, STANDARD_STREAM } from "./formats.ts";
import { openStandardOutput } from "./standard-output.ts";
import type { Clip, Destination, Encoder, Picture, Result, ResultFormat } from "./types.ts";

/** An output. A file replaces what is at its path only on `commit`. */
export interface Sink {
  /** Comes before `write`, and rejects if the format cannot hold such results. */
  expect(result: ResultFormat): Promise<void>;
  /** `original` is the picture that was sent, whose alpha and Y4M layout the output keeps. */
  write(processed: Result, original?: Picture): Promise<void>;
  /** Compresses, which takes a time that depends on the results: close the connection first. */
  commit(signal?: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

const ONE_FRAME = "an image holds one frame";
const USE_VIDEO = "write to .mp4, .y4m or another kind of video";

/** `formatName` overrides the path's extension. */
export async function openSink(path: string, clip: Clip = {}, formatName?: string): Promise<Sink> {
  const isStandard = path === STANDARD_STREAM;
  const fail = failure(`cannot write ${isStandard ? "standard output" : path}`);
  const name = formatName ?? (isStandard ? undefined : extensionOf(path));
  try {
    const format = name === undefined ? undefined : outputFormat(name, clip);
    if (format && !format.holdsClips && (clip.frameCount ?? 1) > 1) {
      throw new Error(`${ONE_FRAME} and the input has ${clip.frameCount}; ${USE_VIDEO}`);
    }
    const destination = isStandard
      ? openStandardOutput(process.stdout)
      : await createAtomicFile(path);
    const sink = createSink(destination, clip, format);
    return {
      expect: (result) => sink.expect(result).catch(fail),
      write: (processed, original) => sink.write(processed, original).catch(fail),
      commit: (signal) => sink.commit(signal).catch(fail),
      close: sink.close,
    };
  } catch (error) {
    return fail(error);
  }
}

function createSink(destination: Destination, clip: Clip, asked?: OutputFormat): Sink {
  let format: OutputFormat;
  let encoder: Encoder;
  let written = 0;
  return {
    async expect(result) {
      format = asked ?? outputFormat(plainestFormat(result, clip), clip);
      checkHolds(format, result);
      encoder = await format.createEncoder(result, clip, destination.folder);
    },
    async write(processed, original) {
      if (++written > 1 && !format.holdsClips) {
        throw new Error(`${ONE_FRAME} and a second has come; ${USE_VIDEO}`);
      }
      const applies = original && fitsWithin(processed, original);
      for (const bytes of encoder.add(processed, applies ? original : undefined)) {
        destination.append(bytes);
      }
    },
    async commit(signal) {
      if (written === 0) throw new Error("no frame came");
      for await (const bytes of encoder.finish?.(signal) ?? []) destination.append(bytes);
      signal?.throwIfAborted();
      await destination.commit(signal);
    },
    async close() {
      encoder?.close?.();
      await destination.close();
    },
  };
}

/** For an output with no name to go by. */
function plainestFormat({ form, channels }: ResultFormat, clip: Clip): string {
  if (form !== "bytes") return "json";
  if (clip.frameCount === 1 && !clip.frameRate) return "png";
  return channels % 2 === 1 ? "y4m" : "json";
}

function checkHolds(format: OutputFormat, { form, channels }: ResultFormat): void {
  if (form !== "bytes" && !format.holdsReals) {
    const what = form === "numbers" ? "numbers, not a picture" : "real numbers, not bytes";
    throw new Error(`the pipeline gives ${what}; write to .json`);
  }
  if (channels % 2 === 0 && !format.holdsAlpha) {
    throw new Error(
      `the result has ${channels} channels, so is not grey or RGB; write to .png or .json`,
    );
  }
}

/** A larger result, such as a mosaic, is a new picture. */
function fitsWithin({ width, height }: Result, { frame }: Picture): boolean {
  return width <= frame.width && height <= frame.height;
}
