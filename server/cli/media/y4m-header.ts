import { DEFAULT_FRAME_RATE, parseRatio, toFraction } from "./timing.ts";
import type { Clip, Shape, Size } from "./types.ts";
import { chromaSize, type YCbCrFormat } from "./ycbcr.ts";

export const Y4M_MAGIC = "YUV4MPEG2";

/** Pixels across and down to each chroma sample. */
const SUBSAMPLING = new Map<string, [number, number]>([
  ["420", [2, 2]],
  ["420jpeg", [2, 2]],
  ["420mpeg2", [2, 2]],
  ["420paldv", [2, 2]],
  ["411", [4, 1]],
  ["422", [2, 1]],
  ["444", [1, 1]],
  ["444alpha", [1, 1]],
]);

export interface Y4mHeader extends Size, Pick<Clip, "frameRate" | "pixelAspect"> {
  /** Every tag as written, so that those we do not interpret survive. */
  tags: string[];
  /** Absent for mono. */
  colour?: YCbCrFormat;
  hasAlpha: boolean;
  /** Of each sample in the file. All else here describes the frames once they are cut to 8. */
  bits: number;
}

/** A tag that names a layout of 9 to 16 bits, such as C420p10 or Cmono16. */
const DEEP_LAYOUT = /^((?:C|XYSCSS=)(?:mono|\d{3}))p?(9|1[0-6])$/i;

export function parseHeader(written: string[]): Y4mHeader {
  const bits = Number(written.map((tag) => DEEP_LAYOUT.exec(tag)?.[2]).find(Boolean) ?? 8);
  const tags = written.map((tag) => tag.replace(DEEP_LAYOUT, "$1"));
  const tag = (prefix: string) => tags.findLast((t) => t.startsWith(prefix))?.slice(prefix.length);
  const size = { width: parseSide("width", tag("W")), height: parseSide("height", tag("H")) };
  const common = {
    ...size,
    tags,
    bits,
    frameRate: parseRatio(tag("F")),
    pixelAspect: parseRatio(tag("A")),
  };
  const layout = (tag("C") ?? tag("XYSCSS=") ?? "420").toLowerCase();
  if (layout === "mono") return { ...common, hasAlpha: false };

  const subsampling = SUBSAMPLING.get(layout);
  if (!subsampling) {
    throw new Error(
      `its chroma layout ${JSON.stringify(layout)} is not supported; convert it with ffmpeg's -pix_fmt yuv420p`,
    );
  }
  const colour = {
    ...size,
    subsampling,
    fullRange: tag("XCOLORRANGE=") === "FULL",
    interlaced: tag("I") === "t" || tag("I") === "b",
  };
  return { ...common, colour, hasAlpha: layout === "444alpha" };
}

export function formatHeader(header: Y4mHeader): string {
  return [Y4M_MAGIC, ...header.tags].join(" ");
}

/** The header for frames of the given shape, keeping all that still holds of the input's. */
export function headerFor(
  { width, height, channels }: Shape,
  clip: Clip,
  input?: Y4mHeader,
): Y4mHeader {
  const { frameRate = DEFAULT_FRAME_RATE, pixelAspect = 1 } = clip;
  const [rate, aspect] = [frameRate, pixelAspect].map((ratio) => toFraction(ratio).join(":"));
  const tags = (input?.tags ?? ["W", "H", `F${rate}`, "Ip", `A${aspect}`]).map((tag) => {
    if (tag.startsWith("W")) return `W${width}`;
    return tag.startsWith("H") ? `H${height}` : tag;
  });
  if (input && frameShape(input).channels === channels) return parseHeader(tags);
  return parseHeader([
    ...tags.filter((tag) => !/^(C|XYSCSS=|XCOLORRANGE=)/.test(tag)),
    // Each gets the range that players assume for it when they ignore the tag.
    ...(channels === 1 ? ["Cmono", "XCOLORRANGE=FULL"] : ["C444", "XCOLORRANGE=LIMITED"]),
  ]);
}

/** The shape of the frames that the pipeline gets. */
export function frameShape({ width, height, colour }: Y4mHeader): Shape {
  return { width, height, channels: colour ? 3 : 1 };
}

/** The bytes in all the planes of one frame. */
export function frameBytes({ width, height, colour, hasAlpha, bits }: Y4mHeader): number {
  const chroma = colour ? chromaSize(colour) : { width: 0, height: 0 };
  const samples = width * height * (hasAlpha ? 2 : 1) + 2 * chroma.width * chroma.height;
  return samples * Math.ceil(bits / 8);
}

function parseSide(name: string, text = ""): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new Error(`its Y4M header has no valid ${name}`);
  return Number(text);
}
