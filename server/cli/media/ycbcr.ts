/**
 * Planar Y'CbCr to and from interleaved RGB, which is what pipelines are written for.
 *
 * Chroma is repeated on the way up and averaged on the way down. That pair is lossless wherever
 * the chroma is sited, so the only losses are the rounding and clipping of RGB to eight bits, and
 * `rgbToPlanes` undoes those for the samples that the pipeline left alone.
 */
import type { Size } from "./types.ts";

export interface YCbCrFormat extends Size {
  /** Pixels across and down to each chroma sample. */
  subsampling: [number, number];
  fullRange: boolean;
  interlaced: boolean;
}

// BT.601. Y4M does not name its matrix, and this is the one that ffmpeg assumes.
const KR = 0.299;
const KB = 0.114;
const KG = 1 - KR - KB;

/** A pixel that moved further than this has a new colour, to which its old excess is foreign. */
const SAME_COLOUR_LEVELS = 8;

export function chromaSize({ width, height, subsampling: [across, down] }: YCbCrFormat): Size {
  return { width: Math.ceil(width / across), height: Math.ceil(height / down) };
}

export function planesToRgb(planes: Uint8Array, format: YCbCrFormat): Uint8ClampedArray {
  const decode = createDecoder(planes, format);
  const rgb = new Uint8ClampedArray(format.width * format.height * 3);
  forEachPixel(format, (pixel, site) => rgb.set(decode(pixel, site), pixel * 3));
  return rgb;
}

/**
 * `original` holds the planes, in the same format, that the pipeline's input was made from. With
 * it, RGB that comes back unchanged gives those planes exactly, even outside the RGB gamut.
 */
export function rgbToPlanes(
  rgb: ArrayLike<number>,
  format: YCbCrFormat,
  original?: Uint8Array,
): Uint8Array {
  const { black, lumaScale, cbScale, crScale, cbStart, crStart, sites } = constants(format);
  const decodeOriginal = original && createDecoder(original, format);
  const planes = new Uint8ClampedArray(crStart + sites);
  const blueSums = new Float32Array(sites);
  const redSums = new Float32Array(sites);
  const counts = new Uint8Array(sites);

  const colour = new Float64Array(3);
  forEachPixel(format, (pixel, site) => {
    for (let channel = 0; channel < 3; channel++) colour[channel] = rgb[pixel * 3 + channel];
    if (decodeOriginal) restoreUnchanged(colour, decodeOriginal(pixel, site));
    const luma = KR * colour[0] + KG * colour[1] + KB * colour[2];
    planes[pixel] = black + luma * lumaScale;
    blueSums[site] += colour[2] - luma;
    redSums[site] += colour[0] - luma;
    counts[site]++;
  });
  for (let site = 0; site < sites; site++) {
    planes[cbStart + site] = 128 + (blueSums[site] / counts[site]) * cbScale;
    planes[crStart + site] = 128 + (redSums[site] / counts[site]) * crScale;
  }
  return new Uint8Array(planes.buffer);
}

const sent = new Uint8ClampedArray(3);

/** Swaps each channel that came back as it was sent for its value before rounding and clipping. */
function restoreUnchanged(colour: Float64Array, exact: Float64Array): void {
  sent.set(exact);
  for (let channel = 0; channel < 3; channel++) {
    if (Math.abs(colour[channel] - sent[channel]) > SAME_COLOUR_LEVELS) return;
  }
  for (let channel = 0; channel < 3; channel++) {
    if (colour[channel] === sent[channel]) colour[channel] = exact[channel];
  }
}

/** The decoder gives a pixel's unrounded, unclipped RGB, in an array that its next call reuses. */
function createDecoder(
  planes: Uint8Array,
  format: YCbCrFormat,
): (pixel: number, site: number) => Float64Array {
  const { black, lumaScale, cbScale, crScale, cbStart, crStart } = constants(format);
  const colour = new Float64Array(3);
  return (pixel, site) => {
    const luma = (planes[pixel] - black) / lumaScale;
    colour[0] = luma + (planes[crStart + site] - 128) / crScale;
    colour[2] = luma + (planes[cbStart + site] - 128) / cbScale;
    colour[1] = (luma - KR * colour[0] - KB * colour[2]) / KG;
    return colour;
  };
}

function constants(format: YCbCrFormat) {
  const chroma = chromaSize(format);
  const sites = chroma.width * chroma.height;
  const chromaScale = format.fullRange ? 1 : 224 / 255;
  return {
    black: format.fullRange ? 0 : 16,
    lumaScale: format.fullRange ? 1 : 219 / 255,
    cbScale: chromaScale / (2 * (1 - KB)),
    crScale: chromaScale / (2 * (1 - KR)),
    cbStart: format.width * format.height,
    crStart: format.width * format.height + sites,
    sites,
  };
}

/** Visits each pixel with the index of the chroma sample that covers it. */
function forEachPixel(format: YCbCrFormat, visit: (pixel: number, site: number) => void): void {
  const [across, down] = format.subsampling;
  const chroma = chromaSize(format);
  // Each field of interlaced video has chroma rows of its own.
  const fields = format.interlaced ? 2 : 1;
  for (let y = 0; y < format.height; y++) {
    const row = Math.min(
      Math.floor(y / (down * fields)) * fields + (y % fields),
      chroma.height - 1,
    );
    for (let x = 0; x < format.width; x++) {
      visit(y * format.width + x, row * chroma.width + Math.floor(x / across));
    }
  }
}
