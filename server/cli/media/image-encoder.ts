import sharp, { type Channels } from "sharp";
import type { Frame } from "../../../web/sdk/types.ts";
import { fitAlpha, withAlpha } from "./alpha.ts";
import type { Encoder, ResultFormat } from "./types.ts";

const SETTINGS = {
  png: { palette: false },
  // Without `exact`, the colours under transparent pixels are thrown away.
  // `effort` and `quality` only bound the search here: the defaults take far longer to save 1%.
  webp: { lossless: true, exact: true, effort: 1, quality: 20 },
  jpeg: { quality: 95, chromaSubsampling: "4:4:4" },
  tiff: { compression: "deflate" },
};

export type ImageFormatName = keyof typeof SETTINGS;

export function createImageEncoder(format: ImageFormatName, result: ResultFormat): Encoder {
  // A second or fourth channel is the result's own alpha.
  const takesAlpha = format !== "jpeg" && result.channels % 2 === 1;
  let image: Frame;
  return {
    add(processed, original) {
      image = withAlpha(processed, takesAlpha ? fitAlpha(original, result) : undefined);
      return [];
    },
    async *finish() {
      const { width, height, channels, data } = image;
      yield await sharp(data, { raw: { width, height, channels: channels as Channels } })
        .toColourspace(result.channels < 3 ? "b-w" : "srgb")
        .toFormat(format, SETTINGS[format])
        .toBuffer();
    },
  };
}
