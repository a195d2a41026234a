import { readFile } from "node:fs/promises";
import sharp from "sharp";
import { checkShape } from "../../../web/sdk/protocol/limits.ts";
import { failure } from "../errors.ts";
import type { Picture, Source } from "./types.ts";

/** Decodes an image to upright 8-bit grey or sRGB, with its alpha set aside. */
export async function openImage(path: string): Promise<Source> {
  const file = await readFile(path);
  // Our own size limit is the tighter one, and its message gives the numbers.
  const image = sharp(file, { autoOrient: true, limitInputPixels: false });
  const { format, pages = 1, space, hasAlpha, autoOrient: size } = await image.metadata();

  const frameCount = format === "png" ? countPngFrames(file) : pages;
  if (frameCount > 1) {
    throw new Error(`it holds ${frameCount} frames; convert it to Y4M to process them all`);
  }
  const shape = { ...size, channels: space === "b-w" || space === "grey16" ? 1 : 3 };
  checkShape(shape);

  image.toColourspace("srgb").raw();
  const pixels = await image.toBuffer().catch(failure("it is damaged or truncated"));
  const stride = hasAlpha ? 4 : 3;
  const picture: Picture = {
    frame: { ...shape, data: pickChannels(pixels, stride, 0, shape.channels) },
    alpha: hasAlpha ? pickChannels(pixels, stride, 3, 1) : undefined,
  };
  return {
    shape,
    frameCount,
    async *pictures() {
      yield picture;
    },
    async close() {},
  };
}

function pickChannels(pixels: Buffer, stride: number, first: number, count: number): Uint8Array {
  if (count === stride) return new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.length);
  const picked = new Uint8Array((pixels.length / stride) * count);
  for (let from = first, to = 0; to < picked.length; from += stride) {
    for (let channel = 0; channel < count; channel++) picked[to++] = pixels[from + channel];
  }
  return picked;
}

/** sharp takes an animated PNG for a still one, so look for the chunk that counts its frames. */
function countPngFrames(png: Buffer): number {
  const signatureBytes = 8;
  const chunkOverhead = 12;
  let at = signatureBytes;
  while (at + chunkOverhead <= png.length) {
    if (png.toString("latin1", at + 4, at + 8) === "acTL") return png.readUInt32BE(at + 8) || 1;
    at += chunkOverhead + png.readUInt32BE(at);
  }
  return 1;
}
