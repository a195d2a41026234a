/** An instance of a browser's class. In a project with no such class, as in Node, there is none. */
export type Dom<Name extends string> = Name extends keyof typeof globalThis
  ? (typeof globalThis)[Name] extends { prototype: infer Instance }
    ? Instance
    : never
  : never;

/** Whatever a browser can draw. A video element gives the frame that it shows now. */
export type Picture = Dom<
  | "ImageData"
  | "ImageBitmap"
  | "VideoFrame"
  | "HTMLCanvasElement"
  | "OffscreenCanvas"
  | "HTMLImageElement"
  | "HTMLVideoElement"
>;

/** A source that keeps making pictures. */
export type Live = Dom<"MediaStream" | "MediaStreamTrack" | "HTMLVideoElement">;

/** By tag, since Node has none of these classes, and each iframe has its own. */
const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

export function is<K extends keyof typeof globalThis>(
  value: unknown,
  ...kinds: K[]
): value is Dom<K> {
  return kinds.includes(tagOf(value) as K);
}

export function isPicture(value: unknown): value is Picture {
  return (
    is(value, "ImageData", "ImageBitmap", "VideoFrame", "OffscreenCanvas") ||
    is(value, "HTMLCanvasElement", "HTMLImageElement", "HTMLVideoElement")
  );
}

export function isLive(value: unknown): value is Live {
  // A track from a canvas or a screen is of a subclass, with a longer name.
  return is(value, "MediaStream", "HTMLVideoElement") || /^\w*MediaStreamTrack/.test(tagOf(value));
}
