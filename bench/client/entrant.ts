import { totalLength } from "../pieces.ts";
import { type Timer, timed } from "../timing.ts";

export interface Picture {
  width: number;
  height: number;
  channels: number;
  data: Uint8Array;
}

/** One way to carry pixels. */
export interface Entrant {
  name: string;
  ours: boolean;
  publicKey: boolean;
  /** Throws unless pixels come back as they went. */
  ready(picture: Picture): Promise<Trial>;
}

/** An entrant on one picture. Its timers give milliseconds a pixel. */
export interface Trial {
  encrypt: Timer;
  decrypt: Timer;
  bytesPerPixel: number;
}

/** The trial of something that goes from bytes to bytes, on up to `most` of a picture's pixels. */
export function carrying(
  encrypt: (pixels: Uint8Array) => Uint8Array[] | Promise<Uint8Array[]>,
  decrypt: (messages: Uint8Array[], count: number) => Uint8Array | Promise<Uint8Array>,
  most?: number,
): Entrant["ready"] {
  return async ({ data }) => {
    const pixels = data.subarray(0, most);
    const messages = await encrypt(pixels);
    checkRoundTrip(await decrypt(messages, pixels.length), pixels);
    return {
      encrypt: perPixel(pixels.length, () => encrypt(pixels)),
      decrypt: perPixel(pixels.length, () => decrypt(messages, pixels.length)),
      bytesPerPixel: totalLength(messages) / pixels.length,
    };
  };
}

export function perPixel(pixels: number, action: () => unknown): Timer {
  const timer = timed(action);
  return async () => (await timer()) / pixels;
}

export function checkRoundTrip(back: ArrayLike<number>, sent: Uint8Array): void {
  if (back.length !== sent.length || sent.some((pixel, at) => pixel !== back[at])) {
    throw new Error("A round trip changed its pixels.");
  }
}
