import type { Frame } from "../../../web/sdk/types.ts";
import type { Picture, ResultFormat, Shape } from "./types.ts";

/** A picture's alpha plane, if it has one, cropped and pooled as the pipeline did its colours. */
export function fitAlpha(
  original: Picture | undefined,
  result: ResultFormat,
): Uint8Array | undefined {
  if (!original?.alpha) return undefined;
  const { frame, alpha } = original;
  const { width, height, cells = { x: 0, y: 0, step: 1 } } = result;
  if (width === frame.width && height === frame.height) return alpha;
  const within = (at: number, length: number): number => Math.min(Math.max(at, 0), length - 1);
  return new Uint8Array(width * height).map((_, pixel) => {
    const left = cells.x + (pixel % width) * cells.step;
    const top = cells.y + Math.floor(pixel / width) * cells.step;
    let sum = 0;
    for (let y = top; y < top + cells.step; y++) {
      for (let x = left; x < left + cells.step; x++) {
        sum += alpha[within(y, frame.height) * frame.width + within(x, frame.width)];
      }
    }
    return Math.round(sum / cells.step ** 2);
  });
}

/** Adds a plane as the last channel. */
export function withAlpha(frame: Frame, alpha: Uint8Array | undefined): Frame {
  if (!alpha) return frame;
  const { width, height, channels, data: colours } = frame;
  const data = new Uint8Array(colours.length + alpha.length);
  for (let pixel = 0, from = 0, to = 0; pixel < alpha.length; pixel++) {
    for (let channel = 0; channel < channels; channel++) data[to++] = colours[from++];
    data[to++] = alpha[pixel];
  }
  return { width, height, channels: channels + 1, data };
}

/** Parts decoded pixels, whose colours come first and whose alpha, if any, comes last. */
export function splitAlpha(pixels: Uint8Array, shape: Shape, hasAlpha: boolean): Picture {
  const stride = pixels.length / (shape.width * shape.height);
  return {
    frame: { ...shape, data: pickChannels(pixels, stride, 0, shape.channels) },
    alpha: hasAlpha ? pickChannels(pixels, stride, stride - 1, 1) : undefined,
  };
}

function pickChannels(
  pixels: Uint8Array,
  stride: number,
  first: number,
  count: number,
): Uint8Array {
  if (count === stride) return new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.length);
  const picked = new Uint8Array((pixels.length / stride) * count);
  for (let from = first, to = 0; to < picked.length; from += stride) {
    for (let channel = 0; channel < count; channel++) picked[to++] = pixels[from + channel];
  }
  return picked;
}
