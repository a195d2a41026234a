/** The commands that move data, each as its registers and its streams. */
import type { Input, Output } from "./bus.ts";
import { COMMAND, FLAG, type Unit } from "./registers.ts";

/** The bits of c0, and of c1 where that travels. */
export type Widths = readonly [c0: number, c1: number];

export interface Transfer {
  unit: Unit;
  command: number;
  settings: { samples: number; bits: number; origin?: number; range?: number };
  inputs: [Input, Uint8Array][];
  output: Output;
  /** The length of each packet that comes out, in bytes. */
  packets: number[];
}

export interface Encryption {
  /** Bytes or turns: a ciphertext for each N, and one for any left over. */
  values: Uint8Array | Uint32Array;
  widths: Widths;
  live: boolean;
  isPublic: boolean;
}

export interface Decryption {
  /** The packed halves of each reply. All but the last are full. */
  replies: readonly { c1: Uint8Array; c0: Uint8Array }[];
  samples: number;
  widths: Widths;
  live: boolean;
  origin: number;
  /** Makes the results bytes, and not turns. */
  scale?: { span: number; low: number };
}

/** Gives a packet of `c0` for each ciphertext, after one of `c1` if `isPublic`. */
export function encryption(
  { values, widths, live, isPublic }: Encryption,
  degree: number,
): Transfer {
  const command = isPublic ? COMMAND.encryptPublic : COMMAND.encrypt;
  const c1 = isPublic ? [packedSize(degree, widths[1])] : [];
  return {
    unit: "encryptor",
    command: command | flags(live, values instanceof Uint32Array),
    settings: { samples: values.length, bits: bitsOf(widths) },
    inputs: [["plainIn", bytesOf(values)]],
    output: "cipher",
    packets: counts(values.length, degree).flatMap((count) => [
      ...c1,
      packedSize(count, widths[0]),
    ]),
  };
}

/** Gives a packet of samples for each reply. */
export function decryption(job: Decryption, degree: number): Transfer {
  const { replies, samples, widths, live, origin, scale } = job;
  const range = scale && (scale.span & 0xffff) | (scale.low << 16);
  return {
    unit: "decryptor",
    command: COMMAND.decrypt | flags(live, !scale),
    settings: { samples, bits: bitsOf(widths), origin, range },
    inputs: replies.flatMap(({ c1, c0 }): Transfer["inputs"] => [
      ["c1", c1],
      ["c0", c0],
    ]),
    output: "plainOut",
    packets: counts(samples, degree).map((count) => count * (scale ? 1 : 4)),
  };
}

/** The packed `c1` and `c0` with which a reply or a public-key ciphertext ends. */
export function halvesOf(
  message: Uint8Array,
  count: number,
  widths: Widths,
  degree: number,
): Decryption["replies"][number] {
  const middle = message.length - packedSize(count, widths[0]);
  const start = middle - packedSize(degree, widths[1]);
  return { c1: message.subarray(start, middle), c0: message.subarray(middle) };
}

/** The samples in each ciphertext of a command. */
export function counts(samples: number, degree: number): number[] {
  const length = Math.ceil(samples / degree);
  return Array.from({ length }, (_, at) => Math.min(degree, samples - at * degree));
}

export function packedSize(count: number, bits: number): number {
  return Math.ceil((count * bits) / 8);
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function flags(live: boolean, turns: boolean): number {
  return (live ? FLAG.live : 0) | (turns ? FLAG.turns : 0);
}

function bitsOf([c0, c1]: Widths): number {
  return c0 | (c1 << 8);
}
