import type { Cipher, PublicCipher } from "#wasm";
import type { FrameStats } from "../types.ts";

/** What one ciphertext carries: bytes, each at its turn in a table, or turns. */
export type Plain = { samples: Uint8Array; table: Uint32Array } | { turns: Uint32Array };

/** The bits kept of c0, and of c1 under a public key. */
export type Widths = readonly [c0: number, c1: number];

/** A reply, with the number of replies before it. */
export interface Reply {
  message: Uint8Array;
  counter: bigint;
}

/** A reply to decrypt. It gives `count` turns, or bytes if it has a `scale`. */
export interface Opening extends Reply {
  count: number;
  origin: number;
  scale?: { span: number; low: number };
}

export type Cycles = Pick<FrameStats, "encryptCycles" | "decryptCycles">;

/** A backend that does a cipher's work in Wasm's place. If it counts cycles, it adds them up. */
export interface Delegate {
  /** Whether it should have a batch of this many ciphertexts. */
  takes(ciphertexts: number): boolean;
  /** Cuts a batch into parts that it can take at once. */
  parts<T>(batch: readonly T[]): T[][];
  /** Spends the cipher's counters. Messages left off the end are for Wasm to make. */
  encrypt(plains: readonly Plain[], widths: Widths, cycles: Cycles): Promise<Uint8Array[]>;
  /** Values left off the end are for Wasm to find. */
  decrypt(openings: readonly Opening[], cycles: Cycles): Promise<(Uint8Array | Uint32Array)[]>;
  /** Hears of the time that the client spent on a batch. */
  noteTime?(ciphertexts: number, ms: number): void;
}

export function encryptInWasm(
  cipher: Cipher | PublicCipher,
  plain: Plain,
  widths: Widths,
): Uint8Array {
  return "turns" in plain
    ? cipher.encryptTurns(plain.turns, ...widths)
    : cipher.encrypt(plain.samples, plain.table, ...widths);
}

/** Bytes go into the start of `room`, if there is one. */
export function decryptInWasm(
  cipher: Cipher,
  opening: Opening,
  room?: Uint8Array,
): Uint8Array | Uint32Array {
  const { message, counter, count, origin, scale } = opening;
  if (!scale) return cipher.decryptTurns(message, counter, count, origin);
  const samples = room?.subarray(0, count) ?? new Uint8Array(count);
  cipher.decrypt(message, counter, samples, origin, scale.span, scale.low);
  return samples;
}
