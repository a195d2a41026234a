import sharp from "sharp";
import type { Picture, Size } from "./types.ts";

/** A picture's alpha plane, if it has one, stretched to the size that the pipeline gave back. */
export async function fitAlpha(picture: Picture, size: Size): Promise<Uint8Array | undefined> {
  const { width, height } = picture.frame;
  if (!picture.alpha || (size.width === width && size.height === height)) return picture.alpha;
  return sharp(picture.alpha, { raw: { width, height, channels: 1 } })
    .resize(size.width, size.height, { fit: "fill" })
    .toColourspace("b-w")
    .raw()
    .toBuffer();
}
