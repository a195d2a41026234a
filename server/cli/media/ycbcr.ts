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
  const geometry = geometryOf(format);
  const rowLength = 3 * format.width;
  const rgb = new Uint8ClampedArray(rowLength * format.height);
  for (let y = 0; y < format.height; y++) decodeRow(planes, geometry, y, rgb, y * rowLength);
  return rgb;
}

/**
 * `original` holds the pipeline's input, and the planes in the same format that it was made from.
 * With it, RGB that comes back unchanged gives those planes exactly, even outside the RGB gamut.
 */
export function rgbToPlanes(
  rgb: ArrayLike<number>,
  format: YCbCrFormat,
  original?: { planes: Uint8Array; rgb: ArrayLike<number> },
): Uint8Array {
  const geometry = geometryOf(format);
  const { cbScale, crScale, cbStart, crStart, sites } = geometry;
  const planes = new Uint8ClampedArray(crStart + sites);
  const sums = new Float32Array(3 * sites);
  const row = new Float32Array(3 * format.width);
  for (let y = 0; y < format.height; y++) {
    const start = y * row.length;
    if (original) {
      decodeRow(original.planes, geometry, y, row, 0);
      keepUnchanged(row, rgb, original.rgb, start);
    } else {
      for (let at = 0; at < row.length; at++) row[at] = rgb[start + at];
    }
    encodeRow(row, geometry, y, planes, sums);
  }
  for (let site = 0; site < sites; site++) {
    const count = sums[3 * site + 2];
    planes[cbStart + site] = 128 + (sums[3 * site] / count) * cbScale;
    planes[crStart + site] = 128 + (sums[3 * site + 1] / count) * crScale;
  }
  return new Uint8Array(planes.buffer);
}

// The loops below see every pixel of a clip, so they work a row at a time and allocate nothing.

/** Writes a row's RGB from `start` on. Only the target rounds and clips it. */
function decodeRow(
  planes: Uint8Array,
  geometry: Geometry,
  y: number,
  target: Float32Array | Uint8ClampedArray,
  start: number,
): void {
  const { width, black, shift, cbStart, crStart } = geometry;
  const lumaGain = 1 / geometry.lumaScale;
  const cbGain = 1 / geometry.cbScale;
  const crGain = 1 / geometry.crScale;
  const firstSite = firstSiteOf(y, geometry);
  for (let x = 0, at = start; x < width; x++, at += 3) {
    const site = firstSite + (x >> shift);
    const luma = (planes[y * width + x] - black) * lumaGain;
    const blue = (planes[cbStart + site] - 128) * cbGain;
    const red = (planes[crStart + site] - 128) * crGain;
    target[at] = luma + red;
    target[at + 1] = luma - (KR / KG) * red - (KB / KG) * blue;
    target[at + 2] = luma + blue;
  }
}

/** Overwrites a row of exact colours with the result, except where that came back as it was sent. */
function keepUnchanged(
  row: Float32Array,
  result: ArrayLike<number>,
  sent: ArrayLike<number>,
  start: number,
): void {
  for (let at = 0, from = start; at < row.length; at += 3, from += 3) {
    const red = Math.abs(result[from] - sent[from]);
    const green = Math.abs(result[from + 1] - sent[from + 1]);
    const blue = Math.abs(result[from + 2] - sent[from + 2]);
    const isNew = Math.max(red, green, blue) > SAME_COLOUR_LEVELS;
    if (isNew || red > 0) row[at] = result[from];
    if (isNew || green > 0) row[at + 1] = result[from + 1];
    if (isNew || blue > 0) row[at + 2] = result[from + 2];
  }
}

/** Writes a row's luma, and adds to each chroma site's blue, red and number of pixels. */
function encodeRow(
  row: Float32Array,
  geometry: Geometry,
  y: number,
  planes: Uint8ClampedArray,
  sums: Float32Array,
): void {
  const { width, black, lumaScale, shift } = geometry;
  const firstSite = firstSiteOf(y, geometry);
  for (let x = 0, at = 0; x < width; x++, at += 3) {
    const luma = KR * row[at] + KG * row[at + 1] + KB * row[at + 2];
    const sum = 3 * (firstSite + (x >> shift));
    planes[y * width + x] = black + luma * lumaScale;
    sums[sum] += row[at + 2] - luma;
    sums[sum + 1] += row[at] - luma;
    sums[sum + 2]++;
  }
}

type Geometry = ReturnType<typeof geometryOf>;

function geometryOf(format: YCbCrFormat) {
  const chroma = chromaSize(format);
  const sites = chroma.width * chroma.height;
  const chromaScale = format.fullRange ? 1 : 224 / 255;
  return {
    width: format.width,
    chroma,
    shift: 31 - Math.clz32(format.subsampling[0]),
    down: format.subsampling[1],
    // Each field of interlaced video has chroma rows of its own.
    fields: format.interlaced ? 2 : 1,
    black: format.fullRange ? 0 : 16,
    lumaScale: format.fullRange ? 1 : 219 / 255,
    cbScale: chromaScale / (2 * (1 - KB)),
    crScale: chromaScale / (2 * (1 - KR)),
    cbStart: format.width * format.height,
    crStart: format.width * format.height + sites,
    sites,
  };
}

/** The index of the chroma sample that covers a row's first pixel. */
function firstSiteOf(y: number, { chroma, down, fields }: Geometry): number {
  const row = Math.floor(y / (down * fields)) * fields + (y % fields);
  return Math.min(row, chroma.height - 1) * chroma.width;
}
