import { VeilcastError } from "../errors.ts";

export const MAX_SIDE = 8192;
export const MAX_CHANNELS = 4;
/** Width × height × channels: room for a 16-megapixel colour photo. */
export const MAX_SAMPLES = 50_000_000;
/** The frames that a pipeline takes at once, and the numbers that it can give. */
export const MAX_INPUTS = 16;
export const MAX_NUMBERS = 64;
/** How many frames back a pipeline can look. */
export const MAX_HISTORY = 64;
/** The most frames, and then the most samples, that are gathered to share ciphertexts. */
export const MAX_BATCH = { frames: 4096, samples: 2 ** 21 };
/** The client-aided steps in a pipeline, the operands of each, and all that a client may have to hold. */
export const MAX_AIDS = { steps: 256, operands: 64, inBatch: 4096 };
/** The largest message is a public-key ciphertext of `deep`, at 960 KiB. */
export const MAX_MESSAGE_BYTES = 2 ** 20;
/** The most ciphertexts that a server may ask to have in flight. */
export const MAX_WINDOW = 1024;
/** A server speaks at least this often, and each end gives the other up after six silences. */
export const HEARTBEAT = { ms: 10_000, misses: 6 };
/** What `SecretKey.encrypt` takes in one call, since input and output share a 32-bit memory. */
export const MAX_SEALED_SAMPLES = 2 ** 29;

export interface Shape {
  width: number;
  height: number;
  channels: number;
}

export function checkShape({ width, height, channels }: Shape): void {
  const size = `${width}×${height}×${channels}`;
  if (![width, height, channels].every((n) => Number.isInteger(n) && n > 0)) {
    throw new VeilcastError("bad-frame", `A frame cannot be ${size}: use positive whole numbers.`);
  }
  const samples = width * height * channels;
  if (Math.max(width, height) > MAX_SIDE || channels > MAX_CHANNELS || samples > MAX_SAMPLES) {
    throw new VeilcastError(
      "too-large",
      `A frame of ${size} is past the limit of ${MAX_SIDE} pixels a side, ` +
        `${MAX_CHANNELS} channels and ${MAX_SAMPLES / 1e6} million samples.`,
    );
  }
}

/** By tag, so that arrays from other realms pass, and wider ones are not cut to bytes. */
export function isBytes(value: unknown): value is Uint8Array {
  return /^\[object Uint8(Clamped)?Array]$/.test(Object.prototype.toString.call(value));
}
