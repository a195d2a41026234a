import sharp, { type Channels } from "sharp";
import type { Frame } from "../../../web/sdk/types.ts";
import { fitAlpha } from "./alpha.ts";
import type { Encoder } from "./types.ts";

const SETTINGS = {
  png: { palette: false },
  // Without `exact`, the colours under transparent pixels are thrown away.
  webp: { lossless: true, exact: true },
  jpeg: { quality: 95, chromaSubsampling: "4:4:4" },
};

export function createImageEncoder(format: keyof typeof SETTINGS): Encoder {
  return async (processed, original) => {
    const alpha = format === "jpeg" ? undefined : await fitAlpha(original, processed);
    const { width, height, channels, data } = alpha ? appendChannel(processed, alpha) : processed;
    return sharp(data, { raw: { width, height, channels: channels as Channels } })
      .toColourspace(processed.channels === 1 ? "b-w" : "srgb")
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
