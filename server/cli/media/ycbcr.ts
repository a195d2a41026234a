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
  const row = new Int32Array(3 * format.width);
  const rgb = new Uint8ClampedArray(row.length * format.height);
  for (let y = 0; y < format.height; y++) {
    decodeRow(planes, geometry, y, row);
    roundRow(row, rgb, y * row.length);
  }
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
  const sums = new Int32Array(3 * sites);
  const row = new Int32Array(3 * format.width);
  for (let y = 0; y < format.height; y++) {
    const start = y * row.length;
    if (original) {
      decodeRow(original.planes, geometry, y, row);
      keepUnchanged(row, rgb, original.rgb, start);
    } else {
      for (let at = 0; at < row.length; at++) row[at] = rgb[start + at] << FINE;
    }
    encodeRow(row, geometry, y, planes, sums);
  }
  for (let site = 0; site < sites; site++) {
    const share = 1 / (sums[3 * site + 2] << FINE);
    planes[cbStart + site] = (128.5 + sums[3 * site] * share * cbScale) | 0;
    planes[crStart + site] = (128.5 + sums[3 * site + 1] * share * crScale) | 0;
  }
  return new Uint8Array(planes.buffer);
}

// The loops below see every pixel of a clip, so they work a row at a time and allocate nothing.
// They use integers: a colour has FINE bits below the point and a gain has GAIN. Colours outside
// the gamut stay within ±1000 levels, so their products fit 31 bits.
const FINE = 7;
const GAIN = 14;

const gain = (value: number): number => Math.round(value * 2 ** GAIN) | 0;

/** Writes a row's fine RGB, which is not clipped. */
function decodeRow(planes: Uint8Array, geometry: Geometry, y: number, row: Int32Array): void {
  const { width, black, shift, cbStart, crStart, lumaScale, cbScale, crScale } = geometry;
  const lumaGain = gain(1 / lumaScale);
  const cbToBlue = gain(1 / cbScale);
  const crToRed = gain(1 / crScale);
  const cbToGreen = gain(KB / KG / cbScale);
  const crToGreen = gain(KR / KG / crScale);
  const firstSite = firstSiteOf(y, geometry) | 0;
  for (let x = 0, at = 0; x < width; x++, at += 3) {
    const site = firstSite + (x >> shift);
    const luma = Math.imul(planes[y * width + x] - black, lumaGain);
    const cb = planes[cbStart + site] - 128;
    const cr = planes[crStart + site] - 128;
    row[at] = (luma + Math.imul(cr, crToRed)) >> (GAIN - FINE);
    row[at + 1] = (luma - Math.imul(cr, crToGreen) - Math.imul(cb, cbToGreen)) >> (GAIN - FINE);
    row[at + 2] = (luma + Math.imul(cb, cbToBlue)) >> (GAIN - FINE);
  }
}

function roundRow(row: Int32Array, rgb: Uint8ClampedArray, start: number): void {
  for (let at = 0; at < row.length; at++) rgb[start + at] = (row[at] + (1 << (FINE - 1))) >> FINE;
}

/**
 * Overwrites a row of exact colours with the result, except where that came back as it was sent.
 * It chooses with masks, so that its time says nothing of the result.
 */
function keepUnchanged(
  row: Int32Array,
  result: ArrayLike<number>,
  sent: ArrayLike<number>,
  start: number,
): void {
  const limit = SAME_COLOUR_LEVELS ** 2;
  for (let at = 0, from = start; at < row.length; at += 3, from += 3) {
    const red = square(result[from] - sent[from]);
    const green = square(result[from + 1] - sent[from + 1]);
    const blue = square(result[from + 2] - sent[from + 2]);
    const isNew = (limit - red) | (limit - green) | (limit - blue);
    row[at] ^= (row[at] ^ (result[from] << FINE)) & ((isNew | ~(red - 1)) >> 31);
    row[at + 1] ^= (row[at + 1] ^ (result[from + 1] << FINE)) & ((isNew | ~(green - 1)) >> 31);
    row[at + 2] ^= (row[at + 2] ^ (result[from + 2] << FINE)) & ((isNew | ~(blue - 1)) >> 31);
  }
}

const square = (value: number): number => Math.imul(value, value);

/** Writes a row's luma, and adds to each chroma site's blue, red and number of pixels. */
function encodeRow(
  row: Int32Array,
  geometry: Geometry,
  y: number,
  planes: Uint8ClampedArray,
  sums: Int32Array,
): void {
  const { width, black, lumaScale, shift } = geometry;
  const kr = gain(KR);
  const kg = gain(KG);
  const kb = gain(KB);
  const lumaGain = gain(lumaScale);
  const half = 1 << (GAIN + FINE - 1);
  const firstSite = firstSiteOf(y, geometry) | 0;
  for (let x = 0, at = 0; x < width; x++, at += 3) {
    const red = row[at];
    const blue = row[at + 2];
    const luma = (Math.imul(kr, red) + Math.imul(kg, row[at + 1]) + Math.imul(kb, blue)) >> GAIN;
    const sum = 3 * (firstSite + (x >> shift));
    planes[y * width + x] = black + ((Math.imul(luma, lumaGain) + half) >> (GAIN + FINE));
    sums[sum] += blue - luma;
    sums[sum + 1] += red - luma;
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
