import { extname } from "node:path";
import { createImageEncoder, type ImageFormatName } from "./image-encoder.ts";
import { createJsonEncoder } from "./json.ts";
import type { Clip, Encoder, ResultFormat } from "./types.ts";
import { createVideoEncoder } from "./video-encoder.ts";
import { VIDEO_FORMATS, type VideoFormat } from "./video-formats.ts";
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
  ["tif", imageFormat("tiff")],
  ["tiff", imageFormat("tiff")],
  ...Object.entries(VIDEO_FORMATS).map(([name, format]) => [name, videoFormat(format)] as const),
  ["y4m", { createEncoder: createY4mEncoder, holdsClips: true }],
  [
    "json",
    { createEncoder: createJsonEncoder, holdsAlpha: true, holdsClips: true, holdsReals: true },
  ],
]);

export const outputFormats = [...FORMATS.keys()];
const extensions = outputFormats.map((name) => `.${name}`);

/** In lower case, without its dot. */
export function extensionOf(path: string): string {
  return extname(path).slice(1).toLowerCase();
}

export function outputFormat(name: string, clip: Clip): OutputFormat {
  if (name === "webp" && clip.frameCount === 1) return imageFormat(name);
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

function videoFormat(format: VideoFormat): OutputFormat {
  return {
    createEncoder: (result, clip, folder) => createVideoEncoder(format, result, clip, folder),
    holdsAlpha: format.holdsAlpha,
    holdsClips: true,
  };
}
