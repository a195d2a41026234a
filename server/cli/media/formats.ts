import { extname } from "node:path";
import { createImageEncoder, type ImageFormatName } from "./image-encoder.ts";
import { createJsonEncoder } from "./json.ts";
import type { Clip, Encoder, ResultFormat } from "./types.ts";
import { createY4mEncoder } from "./y4m-encoder.ts";

/** The path that stands for standard input or output. */
export const STANDARD_STREAM = "-";

export interface OutputFormat {
  createEncoder(result: ResultFormat, clip: Clip, folder: string): Encoder | Promise<Encoder>;
  holdsAlpha?: boolean;
  holdsClips?: boolean;
  holdsReals?: boolean;
}

const FORMATS = new Map<string, OutputFormat>([
  ["png", imageFormat("png")],
  ["jpg", imageFormat("jpeg")],
  ["jpeg", imageFormat("jpeg")],
  ["webp", imageFormat("webp")],
  ["tif", imageFormat("tiff")],
  ["tiff", imageFormat("tiff")],
  ["y4m", { createEncoder: createY4mEncoder, holdsClips: true }],
  [
    "json",
    { createEncoder: createJsonEncoder, holdsAlpha: true, holdsClips: true, holdsReals: true },
  ],
]);

export const outputFormats = [...FORMATS.keys()];
export const extensions = outputFormats.map((name) => `.${name}`);

/** In lower case, without its dot. */
export function extensionOf(path: string): string {
  return extname(path).slice(1).toLowerCase();
}

export function outputFormat(name: string): OutputFormat {
  const format = FORMATS.get(name);
  if (format) return format;
  const cause = name ? `unknown extension ".${name}"` : "it has no extension";
  throw new Error(`${cause}; use one of ${extensions.join(", ")}`);
}

function imageFormat(name: ImageFormatName): OutputFormat {
  return {
    createEncoder: (result) => createImageEncoder(name, result),
    holdsAlpha: name !== "jpeg",
  };
}
