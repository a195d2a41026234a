import { VeilcastError } from "../errors.ts";
import { checkShape, isBytes, type Shape } from "../protocol/limits.ts";
import type { Frame } from "../types.ts";
import { centreCrop, type Size } from "./crop.ts";
import { is, isPicture, type Picture } from "./kinds.ts";
import { noteCopy } from "./results.ts";
import { samplesFromRgba } from "./samples.ts";

/**
 * Reads a picture as grey, grey and alpha, RGB or RGBA. One of another size is scaled to cover
 * the frame, and its middle kept. Without an alpha channel, transparent parts come out white.
 */
export function frameOf(picture: Picture, { width, height, channels }: Shape): Frame {
  checkShape({ width, height, channels });
  if (!isPicture(picture)) {
    throw new VeilcastError("bad-frame", "That is not an image, a canvas or a video's frame.");
  }
  const data = samplesFromRgba(rgbaOf(picture, { width, height }), channels);
  noteCopy(picture, data.buffer);
  return { width, height, channels, data };
}

function rgbaOf(picture: Picture, size: Size): Uint8ClampedArray {
  const own = sizeOf(picture);
  if (!is(picture, "ImageData")) return scaled(picture, own, size);
  // A canvas would round the colours of whatever is partly transparent.
  const fits = own.width === size.width && own.height === size.height;
  if (fits && picture.colorSpace !== "display-p3" && isBytes(picture.data)) return picture.data;
  return withCanvas(own, (context) => {
    context.putImageData(picture, 0, 0);
    return scaled(context.canvas, own, size);
  });
}

function sizeOf(picture: Picture): Size {
  const sized = (width: number, height: number, complaint: string): Size => {
    if (width > 0 && height > 0) return { width, height };
    throw new VeilcastError("bad-frame", complaint);
  };
  if (is(picture, "HTMLVideoElement")) {
    const width = picture.readyState < picture.HAVE_CURRENT_DATA ? 0 : picture.videoWidth;
    return sized(width, picture.videoHeight, "The video has no frame yet: wait for loadeddata.");
  }
  if (is(picture, "HTMLImageElement")) {
    const width = picture.complete ? picture.naturalWidth : 0;
    return sized(width, picture.naturalHeight, "The image has not loaded: wait for its decode().");
  }
  if (is(picture, "VideoFrame")) {
    return sized(picture.displayWidth, picture.displayHeight, "The VideoFrame is closed.");
  }
  if (is(picture, "ImageBitmap")) {
    return sized(picture.width, picture.height, "The ImageBitmap is closed.");
  }
  const width = is(picture, "ImageData") && picture.data.length === 0 ? 0 : picture.width;
  return sized(width, picture.height, "The picture is empty, or was transferred away.");
}

function scaled(image: CanvasImageSource, own: Size, { width, height }: Size): Uint8ClampedArray {
  const crop = centreCrop(own, { width, height });
  return withCanvas({ width, height }, (context) => {
    context.imageSmoothingEnabled = crop.width !== width;
    context.imageSmoothingQuality = "medium";
    context.drawImage(image, crop.x, crop.y, crop.width, crop.height, 0, 0, width, height);
    return context.getImageData(0, 0, width, height).data;
  });
}

/** A new canvas each time, since one picture from another origin would spoil a shared one for good. */
function withCanvas<T>(size: Size, use: (context: OffscreenCanvasRenderingContext2D) => T): T {
  const canvas = new OffscreenCanvas(size.width, size.height);
  try {
    const context = canvas.getContext("2d", { willReadFrequently: true });
    return use(context as OffscreenCanvasRenderingContext2D);
  } catch (error) {
    const isTainted = error instanceof DOMException && error.name === "SecurityError";
    const complaint = isTainted
      ? "The picture holds pixels from another origin, which must be loaded with CORS"
      : "The picture cannot be read";
    throw VeilcastError.from(error, "bad-frame", complaint);
  } finally {
    // Frees its pixels now, and not at the next collection.
    canvas.width = 0;
  }
}
