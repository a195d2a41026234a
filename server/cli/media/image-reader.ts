import { readFile } from "node:fs/promises";
import sharp from "sharp";
import { checkShape } from "../../../web/sdk/protocol/limits.ts";
import { failure } from "../errors.ts";
import { splitAlpha } from "./alpha.ts";
import { timingOf } from "./timing.ts";
import { checkWhole } from "./truncation.ts";
import type { Clip, Source } from "./types.ts";
import { openVideo } from "./video-reader.ts";

// Our own size limit is the tighter one, and its message gives the numbers.
const OPTIONS = { autoOrient: true, limitInputPixels: false };

/** An animation is decoded in runs of this size. Each run starts over from its first frame. */
const RUN_BYTES = 2 ** 27;

/** Decodes an image or an animation to upright 8-bit grey or sRGB, with its alpha set aside. */
export async function openImage(path: string, signal?: AbortSignal): Promise<Source> {
  const file = await readFile(path);
  if (isAnimationBeyondSharp(file)) return openVideo(path, signal);
  const metadata = await sharp(file, OPTIONS)
    .metadata()
    .catch(failure("it is damaged or truncated, or is not an image"));
  const { format, pages: frameCount = 1, delay, space, hasAlpha, autoOrient: size } = metadata;
  checkWhole(path, format);
  const shape = { ...size, channels: space === "b-w" || space === "grey16" ? 1 : 3 };
  checkShape(shape);

  const frameBytes = shape.width * shape.height * (hasAlpha ? 4 : 3);
  const runLength = Math.ceil(RUN_BYTES / frameBytes);
  const decodeRun = (page: number): Promise<Buffer> =>
    sharp(file, { ...OPTIONS, page, pages: Math.min(runLength, frameCount - page) })
      .toColourspace("srgb")
      .raw()
      .toBuffer()
      .catch(failure("it is damaged or truncated"));
  let run = await decodeRun(0);
  return {
    ...(frameCount > 1 && delay ? timingOfDelays(delay) : {}),
    shape,
    frameCount,
    async *pictures() {
      for (let page = 0; page < frameCount; page++) {
        const at = (page % runLength) * frameBytes;
        if (page > 0 && at === 0) run = await decodeRun(page);
        yield splitAlpha(run.subarray(at, at + frameBytes), shape, hasAlpha);
      }
    },
    async close() {},
  };
}

/** Browsers show a frame that asks for 10 ms or less for 100 ms. */
function timingOfDelays(delays: number[]): Clip {
  const starts = [0];
  for (const [n, delay] of delays.entries()) starts.push(starts[n] + (delay > 10 ? delay : 100));
  return timingOf(starts.map((ms) => ms / 1000));
}

/** sharp takes an animated PNG or AVIF for a still one. */
function isAnimationBeyondSharp(file: Buffer): boolean {
  if (file.toString("latin1", 1, 4) !== "PNG") return file.toString("latin1", 4, 12) === "ftypavis";
  const signatureBytes = 8;
  const chunkOverhead = 12;
  let at = signatureBytes;
  while (at + chunkOverhead <= file.length) {
    if (file.toString("latin1", at + 4, at + 8) === "acTL") return file.readUInt32BE(at + 8) > 1;
    at += chunkOverhead + file.readUInt32BE(at);
  }
  return false;
}
