import { stat } from "node:fs/promises";
import { extname } from "node:path";
import type { Frame } from "../../../web/sdk/types.ts";
import { failure } from "../errors.ts";
import { createAtomicFile } from "./atomic-file.ts";
import { createImageEncoder } from "./image-encoder.ts";
import { openImage } from "./image-reader.ts";
import type { Encoder, Picture, Source } from "./types.ts";
import { createY4mEncoder } from "./y4m-encoder.ts";
import { openY4m } from "./y4m-reader.ts";

export type { Picture, Source } from "./types.ts";

/** An output file, which replaces what is at its path only on `commit`. */
export interface Sink {
  write(processed: Frame, original: Picture): Promise<void>;
  commit(): Promise<void>;
  close(): Promise<void>;
}

interface Format {
  open(path: string): Promise<Source>;
  createEncoder(): Encoder;
  isVideo?: boolean;
}

const FORMATS = new Map<string, Format>([
  [".png", { open: openImage, createEncoder: () => createImageEncoder("png") }],
  [".jpg", { open: openImage, createEncoder: () => createImageEncoder("jpeg") }],
  [".jpeg", { open: openImage, createEncoder: () => createImageEncoder("jpeg") }],
  [".webp", { open: openImage, createEncoder: () => createImageEncoder("webp") }],
  [".y4m", { open: openY4m, createEncoder: createY4mEncoder, isVideo: true }],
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
    if (frameCount > 1 && !format.isVideo) {
      throw new Error(`an image holds one frame and the input has ${frameCount}; write to .y4m`);
    }
    const encode = format.createEncoder();
    const file = await createAtomicFile(path);
    const write: Sink["write"] = async (processed, original) => {
      if (processed.channels !== 1 && processed.channels !== 3) {
        throw new Error(`the result has ${processed.channels} channels, so is not grey or RGB`);
      }
      await file.append(await encode(processed, original));
    };
    return {
      write: (processed, original) => write(processed, original).catch(fail),
      commit: () => file.commit().catch(fail),
      close: () => file.close(),
    };
  } catch (error) {
    return fail(error);
  }
}

function formatOf(path: string): Format {
  const extension = extname(path);
  const format = FORMATS.get(extension.toLowerCase());
  if (format) return format;
  const cause = extension ? `unknown extension "${extension}"` : "it has no extension";
  throw new Error(`${cause}; use one of ${extensions.join(", ")}`);
}
