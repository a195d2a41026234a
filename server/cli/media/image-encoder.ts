import sharp, { type Channels } from "sharp";
import type { Frame } from "../../../web/sdk/types.ts";
import { fitAlpha } from "./alpha.ts";
import type { Encoder, ResultFormat } from "./types.ts";

const SETTINGS = {
  png: { palette: false },
  // Without `exact`, the colours under transparent pixels are thrown away.
  webp: { lossless: true, exact: true },
  jpeg: { quality: 95, chromaSubsampling: "4:4:4" },
};

export type ImageFormatName = keyof typeof SETTINGS;

export function createImageEncoder(format: ImageFormatName, result: ResultFormat): Encoder {
  // A second or fourth channel is the result's own alpha.
  const takesAlpha = format !== "jpeg" && result.channels % 2 === 1;
  return async (processed, original) => {
    const alpha = takesAlpha ? fitAlpha(original, result) : undefined;
    const { width, height, channels, data } = alpha ? appendChannel(processed, alpha) : processed;
    return sharp(data, { raw: { width, height, channels: channels as Channels } })
      .toColourspace(result.channels < 3 ? "b-w" : "srgb")
      .toFormat(format, SETTINGS[format])
      .toBuffer();
  };
}

function appendChannel(frame: Frame, plane: Uint8Array): Frame {
  const data = new Uint8Array(frame.data.length + plane.length);
  for (let pixel = 0, from = 0, to = 0; pixel < plane.length; pixel++) {
    for (let channel = 0; channel < frame.channels; channel++) data[to++] = frame.data[from++];
    data[to++] = plane[pixel];
  }
  return { width: frame.width, height: frame.height, channels: frame.channels + 1, data };
}
