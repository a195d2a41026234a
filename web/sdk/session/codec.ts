import { applyAid, type Cipher } from "#wasm";
import { parsing } from "../errors.ts";
import type { Layout, Samples } from "../protocol/layout.ts";
import type { Aid, Decoding, Feed } from "../protocol/manifest.ts";
import type { ProcessedFrame } from "../types.ts";
import type { Terms } from "./terms.ts";

const TURN = 2 ** 32;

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
  readonly #results: Samples[];

  constructor(terms: Terms, cipher: Cipher, inputs: Samples[][]) {
    const { form, width, height, channels } = terms.result;
    const Results = form === "bytes" ? Uint8Array : Float64Array;
    this.layout = terms.layout(inputs[0].length);
    this.#terms = terms;
    this.#cipher = cipher;
    this.#inputs = terms.withHistory(inputs);
    this.#results = inputs[0].map(() => new Results(width * height * channels));
  }

  encrypt({ input, channel, encoding }: Feed, tile: number): Uint8Array {
    const [{ bits }, count] = [this.#terms.manifest, this.layout.samples(tile)];
    const gather = <T extends Samples>(samples: T): T =>
      this.layout.gather(this.#inputs[input] as T[], channel, tile, samples);
    return parsing("The manifest", () => {
      if ("table" in encoding) {
        const table = new Uint32Array(encoding.table);
        return this.#cipher.encrypt(gather(new Uint8Array(count)), table, bits);
      }
      const [middle, gain] = [(encoding.low + encoding.high) / 2, encoding.gain * TURN];
      const turns = gather(new Float64Array(count)).map((x) => Math.round((x - middle) * gain));
      return this.#cipher.encryptTurns(new Uint32Array(turns), bits);
    });
  }

  /** The answer to a client-aided step. Decrypted values leave only as this fresh ciphertext. */
  aid(aid: Aid, replies: readonly Reply[], count: number): Uint8Array {
    const operands = new Uint32Array(replies.length * count);
    for (const [at, reply] of replies.entries()) {
      operands.set(this.#turns(reply, count, aid.origins[at]), at * count);
    }
    const turns = applyAid(aid.function, aid.level, operands, count, aid.gain, aid.shift);
    return parsing("The manifest", () => this.#cipher.encryptTurns(turns, aid.bits));
  }

  /** Takes a tile's reply for one of the result's decodings, or the one reply of numbers. */
  decrypt(reply: Reply, tile: number, index: number): void {
    const { result } = this.#terms.manifest;
    const { origin, span, low } = result.decodings[index];
    if (result.form === "numbers") {
      const turns = new Float64Array(this.#turns(reply, result.decodings.length, origin));
      this.#results[0].set(turns.map((turn, at) => real(turn, result.decodings[at])));
      return;
    }
    const count = this.layout.results(tile);
    const samples =
      result.form === "bytes"
        ? parsing("The server's reply", () =>
            this.#cipher.decrypt(reply.message, reply.counter, count, origin, span, low),
          )
        : new Float64Array(this.#turns(reply, count, origin)).map((turn) =>
            real(turn, result.decodings[index]),
          );
    const { channels } = this.#terms.result;
    this.layout.scatter(samples, tile, result.view, this.#results, [index, channels]);
  }

  results(): Omit<ProcessedFrame, "stats">[] {
    const { width, height, channels } = this.#terms.result;
    return (this.#results as (Uint8Array<ArrayBuffer> | Float64Array<ArrayBuffer>)[]).map(
      (samples) => ({
        width,
        height,
        channels,
        ...(samples instanceof Uint8Array
          ? { data: samples }
          : { data: new Uint8Array(samples.map(roundedLevel)), values: samples }),
      }),
    );
  }

  #turns({ message, counter }: Reply, count: number, origin: number): Uint32Array {
    return parsing("The server's reply", () =>
      this.#cipher.decryptTurns(message, counter, count, origin),
    );
  }
}

function real(turn: number, { span, low }: Decoding): number {
  return low + (span * turn) / TURN;
}

/** Clamps without a branch, since the time taken must not depend on a decrypted value. */
function roundedLevel(value: number): number {
  return (Math.abs(value) - Math.abs(value - 255) + 256) / 2;
}
