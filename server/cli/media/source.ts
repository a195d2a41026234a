import { createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { addAbortSignal } from "node:stream";
import { pipeline } from "node:stream/promises";
import { failure } from "../errors.ts";
import { ByteReader } from "./byte-reader.ts";
import { extensionOf, STANDARD_STREAM } from "./formats.ts";
import { openImage } from "./image-reader.ts";
import { openJson } from "./json.ts";
import { createScratch } from "./scratch.ts";
import type { Source } from "./types.ts";
import { openVideo } from "./video-reader.ts";
import { Y4M_MAGIC } from "./y4m-header.ts";
import { openY4m, openY4mStream } from "./y4m-reader.ts";

const IMAGE_EXTENSION = /^(png|jpe?g|jfif|webp|gif|tiff?|avif)$/;

/** How the formats that need no ffmpeg start, for an input that has no name to go by. */
const SIGNATURES = {
  y4m: new RegExp(`^${Y4M_MAGIC}`),
  json: /^\s*\{/,
  png: /^\x89PNG/,
  jpg: /^\xff\xd8\xff/,
  webp: /^RIFF.{4}WEBP/s,
  gif: /^GIF8/,
  tiff: /^(II\*|MM.\*)/,
  avif: /^.{4}ftypavif/s,
};
const SIGNATURE_BYTES = 12;

/** The signal ends the wait for a stream, and the check of a long file. */
export async function openSource(path: string, signal?: AbortSignal): Promise<Source> {
  const isStandard = path === STANDARD_STREAM;
  const fail = failure(`cannot read ${isStandard ? "standard input" : path}`);
  const source = await (isStandard ? openStandardInput(signal) : openFile(path, signal)).catch(
    fail,
  );
  return {
    ...source,
    async *pictures() {
      try {
        yield* source.pictures();
      } catch (error) {
        fail(error);
      }
    },
  };
}

async function openFile(path: string, signal?: AbortSignal): Promise<Source> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size === 0) throw new Error("it is empty");
  const extension = extensionOf(path);
  if (extension === "y4m") return openY4m(path);
  if (extension === "json") return openJson(path);
  return IMAGE_EXTENSION.test(extension) ? openImage(path, signal) : openVideo(path, signal);
}

/** Y4M is read as it comes. Other formats need seeking, so they are first copied to a file. */
async function openStandardInput(signal?: AbortSignal): Promise<Source> {
  if (process.stdin.isTTY) throw new Error("it is a terminal; pipe or redirect a file into it");
  const reader = new ByteReader(signal ? addAbortSignal(signal, process.stdin) : process.stdin);
  const scratch = createScratch(tmpdir());
  async function close(): Promise<void> {
    process.stdin.destroy();
    scratch.remove();
  }
  try {
    const start = (await reader.peek(SIGNATURE_BYTES)).toString("latin1");
    const [extension] =
      Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
    if (extension === "y4m") return { ...(await openY4mStream(reader)), close };
    const copy = scratch.pathOf(extension ? `input.${extension}` : "input");
    await pipeline(reader.rest(), createWriteStream(copy));
    const source = await openFile(copy, signal);
    return { ...source, close: () => source.close().finally(close) };
  } catch (error) {
    await close();
    throw error;
  }
}
