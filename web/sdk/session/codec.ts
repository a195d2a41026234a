import {
  applyAid,
  type Cipher,
  type PublicCipher,
  realsToBytes,
  realsToTurns,
  turnsToReals,
} from "#wasm";
import { parsing } from "../errors.ts";
import type { Layout, Samples } from "../protocol/layout.ts";
import type { Aid, Feed } from "../protocol/manifest.ts";
import type { ProcessedFrame } from "../types.ts";
import type { Terms } from "./terms.ts";

/** A reply, with the number of replies before it. */
export interface Reply {
  message: Uint8Array;
  counter: bigint;
}

/** Turns one batch into ciphertexts, and its replies into results. */
export class Codec {
  readonly layout: Layout;
  readonly #terms: Terms;
  readonly #cipher: Cipher;
  readonly #inputs: Samples[][];
  /** Each frame's result, and the same before rounding unless its form is `bytes`. */
  readonly #bytes: Uint8Array<ArrayBuffer>[];
  readonly #values: Float64Array<ArrayBuffer>[];

  constructor(terms: Terms, cipher: Cipher, inputs: Samples[][]) {
    const { form, width, height, channels } = terms.result;
    this.layout = terms.layout(inputs[0].length);
    this.#terms = terms;
    this.#cipher = cipher;
    this.#inputs = terms.withHistory(inputs);
    this.#bytes = inputs[0].map(() => new Uint8Array(width * height * channels));
    this.#values =
      form === "bytes" ? [] : this.#bytes.map(({ length }) => new Float64Array(length));
  }

  encrypt(
    { input, channel, encoding }: Feed,
    tile: number,
    publicCipher?: PublicCipher,
  ): Uint8Array {
    const cipher = publicCipher ?? this.#cipher;
    const [{ bits, c1Bits = 0 }, count] = [this.#terms.manifest, this.layout.samples(tile)];
    const gather = <T extends Samples>(samples: T): T =>
      this.layout.gather(this.#inputs[input] as T[], channel, tile, samples);
    return parsing("The manifest", () => {
      if ("table" in encoding) {
        const table = new Uint32Array(encoding.table);
        return cipher.encrypt(gather(new Uint8Array(count)), table, bits, c1Bits);
      }
      const { low, high, gain } = encoding;
      const turns = realsToTurns(gather(new Float64Array(count)), (low + high) / 2, gain);
      return cipher.encryptTurns(turns, bits, c1Bits);
    });
  }

  /** The answer to a client-aided step. Decrypted values leave only under a c1 drawn here. */
  aid(aid: Aid, replies: readonly Reply[], count: number): Uint8Array {
    const operands = new Uint32Array(replies.length * count);
    for (const [at, reply] of replies.entries()) {
      operands.set(this.#turns(reply, count, aid.origins[at]), at * count);
    }
    const turns = applyAid(aid.function, aid.level, operands, count, aid.gain, aid.shift);
    this.#cipher.detour();
    return parsing("The manifest", () => this.#cipher.encryptTurns(turns, aid.bits));
  }

  /** Takes a tile's reply for one of the result's decodings, or the one reply of numbers. */
  decrypt(reply: Reply, tile: number, index: number): void {
    const { result } = this.#terms.manifest;
    const { origin, span, low } = result.decodings[index];
    if (result.form === "numbers") {
      const turns = this.#turns(reply, result.decodings.length, origin);
      for (const [at, { span, low }] of result.decodings.entries())
        this.#values[0].set(turnsToReals(turns.subarray(at, at + 1), span, low), at);
      this.#bytes[0].set(realsToBytes(this.#values[0]));
      return;
    }
    const [count, { channels }] = [this.layout.results(tile), this.#terms.result];
    const scatter = (samples: Samples, frames: Samples[]): void =>
      this.layout.scatter(samples, tile, result.view, frames, [index, channels]);
    if (result.form === "reals") {
      const values = turnsToReals(this.#turns(reply, count, origin), span, low);
      scatter(values, this.#values);
      scatter(realsToBytes(values), this.#bytes);
    } else {
      const bytes = parsing("The server's reply", () =>
        this.#cipher.decrypt(reply.message, reply.counter, count, origin, span, low),
      );
      scatter(bytes, this.#bytes);
    }
  }

  results(): Omit<ProcessedFrame, "stats">[] {
    const { form, ...shape } = this.#terms.result;
    return this.#bytes.map((data, at) =>
      form === "bytes" ? { ...shape, data } : { ...shape, data, values: this.#values[at] },
    );
  }

  #turns({ message, counter }: Reply, count: number, origin: number): Uint32Array {
    return parsing("The server's reply", () =>
      this.#cipher.decryptTurns(message, counter, count, origin),
    );
  }
}
