import { stat } from "node:fs/promises";
import { extname } from "node:path";
import { failure } from "../errors.ts";
import { createAtomicFile } from "./atomic-file.ts";
import { createImageEncoder, type ImageFormatName } from "./image-encoder.ts";
import { openImage } from "./image-reader.ts";
import { createJsonEncoder, openJson } from "./json.ts";
import type { Encoder, Picture, Result, ResultFormat, Source } from "./types.ts";
import { createY4mEncoder } from "./y4m-encoder.ts";
import { openY4m } from "./y4m-reader.ts";

export type { Picture, Source } from "./types.ts";

/** An output file, which replaces what is at its path only on `commit`. */
export interface Sink {
  /** Comes before `write`, and throws if the format cannot hold such results. */
  expect(result: ResultFormat): void;
  write(processed: Result, original: Picture): Promise<void>;
  commit(): Promise<void>;
  close(): Promise<void>;
}

interface Format {
  open(path: string): Promise<Source>;
  createEncoder(result: ResultFormat, frameCount: number): Encoder;
  channels: readonly number[];
  holdsClips?: boolean;
  holdsReals?: boolean;
}

const OPAQUE = [1, 3];
const ANY = [1, 2, 3, 4];

const FORMATS = new Map<string, Format>([
  [".png", imageFormat("png", ANY)],
  [".jpg", imageFormat("jpeg", OPAQUE)],
  [".jpeg", imageFormat("jpeg", OPAQUE)],
  [".webp", imageFormat("webp", ANY)],
  [".y4m", { open: openY4m, createEncoder: createY4mEncoder, channels: OPAQUE, holdsClips: true }],
  [
    ".json",
    {
      open: openJson,
      createEncoder: createJsonEncoder,
      channels: ANY,
      holdsClips: true,
      holdsReals: true,
    },
  ],
]);

export const extensions = [...FORMATS.keys()];

export async function openSource(path: string): Promise<Source> {
  try {
    const stats = await stat(path);
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size === 0) throw new Error("it is empty");
    return await formatOf(path).open(path);
  } catch (error) {
    return failure(`cannot read ${path}`)(error);
  }
}

export async function openSink(path: string, frameCount: number): Promise<Sink> {
  const fail = failure(`cannot write ${path}`);
  try {
    const format = formatOf(path);
    if (frameCount > 1 && !format.holdsClips) {
      throw new Error(
        `an image holds one frame and the input has ${frameCount}; write to .y4m or .json`,
      );
    }
    const file = await createAtomicFile(path);
    let encode: Encoder;
    return {
      expect(result) {
        const objection = objectionTo(result, format);
        if (objection) fail(objection);
        encode = format.createEncoder(result, frameCount);
      },
      write: (processed, original) => encode(processed, original).then(file.append).catch(fail),
      commit: () => file.commit().catch(fail),
      close: () => file.close(),
    };
  } catch (error) {
    return fail(error);
  }
}

function objectionTo({ form, channels }: ResultFormat, format: Format): string | undefined {
  if (form !== "bytes" && !format.holdsReals) {
    const what = form === "numbers" ? "numbers, not a picture" : "real numbers, not bytes";
    return `the pipeline gives ${what}; write to .json`;
  }
  if (format.channels.includes(channels)) return undefined;
  return `the result has ${channels} channels, so is not grey or RGB; write to .png or .json`;
}

function imageFormat(name: ImageFormatName, channels: readonly number[]): Format {
  return { open: openImage, createEncoder: (result) => createImageEncoder(name, result), channels };
}

function formatOf(path: string): Format {
  const extension = extname(path);
  const format = FORMATS.get(extension.toLowerCase());
  if (format) return format;
  const cause = extension ? `unknown extension "${extension}"` : "it has no extension";
  throw new Error(`${cause}; use one of ${extensions.join(", ")}`);
}
