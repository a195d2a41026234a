import {
  applyAid,
  type Cipher,
  type PublicCipher,
  realsToBytes,
  realsToTurns,
  turnsToReals,
} from "#wasm";
import { parsing, VeilcastError } from "../errors.ts";
import type { Layout, Samples } from "../protocol/layout.ts";
import { type Aid, type Feed, panelsOf } from "../protocol/manifest.ts";
import type { ProcessedFrame } from "../types.ts";
import type { Terms } from "./terms.ts";
import {
  type Cycles,
  type Delegate,
  decryptInWasm,
  encryptInWasm,
  type Opening,
  type Plain,
  type Reply,
  type Widths,
} from "./work.ts";

/** Turns one batch into ciphertexts, and its replies into results. */
export class Codec {
  readonly layout: Layout;
  readonly #terms: Terms;
  readonly #secret: Cipher | undefined;
  readonly #inputs: Samples[][];
  /** Each frame's result, and the same before rounding unless its form is `bytes`. */
  readonly #bytes: Uint8Array<ArrayBuffer>[];
  readonly #values: Float64Array<ArrayBuffer>[];
  /** Each tile's bytes pass through here on their way into Wasm and out of it. */
  readonly #room: Uint8Array;
  readonly #tables = new Map<Feed, Uint32Array>();

  constructor(terms: Terms, cipher: Cipher | undefined, inputs: Samples[][], frames: number) {
    const { form, width, height, channels } = terms.result;
    this.layout = terms.layout(frames);
    this.#room = new Uint8Array(terms.degree);
    this.#terms = terms;
    this.#secret = cipher;
    this.#inputs = terms.withHistory(inputs);
    this.#bytes = Array.from({ length: frames }, () => new Uint8Array(width * height * channels));
    this.#values =
      form === "bytes" ? [] : this.#bytes.map(({ length }) => new Float64Array(length));
  }

  get #cipher(): Cipher {
    if (!this.#secret) throw new VeilcastError("internal", "A camera holds no secret key.");
    return this.#secret;
  }

  get widths(): Widths {
    const { bits, c1Bits = 0 } = this.#terms.manifest;
    return [bits, c1Bits];
  }

  /** What a feed sends of a tile. Bytes go into the start of `room`, if there is one. */
  plain(feed: Feed, tile: number, room?: Uint8Array): Plain {
    const { input, channel, encoding } = feed;
    const count = this.layout.samples(tile);
    const gather = <T extends Samples>(samples: T): T =>
      this.layout.gather(this.#inputs[input] as T[], channel, tile, samples);
    if ("table" in encoding) {
      const table = this.#tables.get(feed) ?? new Uint32Array(encoding.table);
      this.#tables.set(feed, table);
      return { samples: gather(room?.subarray(0, count) ?? new Uint8Array(count)), table };
    }
    const { low, high, gain } = encoding;
    return { turns: realsToTurns(gather(new Float64Array(count)), (low + high) / 2, gain) };
  }

  encrypt(feed: Feed, tile: number, publicCipher?: PublicCipher): Uint8Array {
    return parsing("The manifest", () =>
      encryptInWasm(publicCipher ?? this.#cipher, this.plain(feed, tile, this.#room), this.widths),
    );
  }

  /** The answer to a client-aided step. Decrypted values leave only under a c1 drawn here. */
  async aid(
    aid: Aid,
    replies: readonly Reply[],
    count: number,
    cycles: Cycles,
    delegate?: Delegate,
  ): Promise<Uint8Array> {
    const openings = replies.map((reply, at) => ({ ...reply, count, origin: aid.origins[at] }));
    const opened = await delegate?.decrypt(openings, cycles);
    const operands = new Uint32Array(replies.length * count);
    for (const [at, opening] of openings.entries())
      operands.set(opened?.[at] ?? this.#open(opening), at * count);
    const turns = applyAid(aid.function, aid.level, operands, count, aid.gain, aid.shift);
    this.#cipher.detour();
    const [answer] = (await delegate?.encrypt([{ turns }], [aid.bits, 0], cycles)) ?? [];
    return answer ?? parsing("The manifest", () => this.#cipher.encryptTurns(turns, aid.bits));
  }

  /** How to open a tile's reply for one of the result's decodings, or the one reply of numbers. */
  opening(reply: Reply, tile: number, index: number): Opening {
    const { form, decodings } = this.#terms.manifest.result;
    const { origin, span, low } = decodings[index];
    const count = form === "numbers" ? decodings.length : this.layout.results(tile);
    return { ...reply, count, origin, scale: form === "bytes" ? { span, low } : undefined };
  }

  decrypt(reply: Reply, tile: number, index: number): void {
    this.place(this.#open(this.opening(reply, tile, index)), tile, index);
  }

  /** Puts what an opening gave into the results. */
  place(opened: Uint8Array | Uint32Array, tile: number, index: number): void {
    const [{ result }, turns] = [this.#terms.manifest, opened as Uint32Array];
    if (result.form === "numbers") {
      for (const [at, { span, low }] of result.decodings.entries())
        this.#values[0].set(turnsToReals(turns.subarray(at, at + 1), span, low), at);
      this.#bytes[0].set(realsToBytes(this.#values[0]));
      return;
    }
    const [{ width, channels }, { columns, rows }] = [this.#terms.result, panelsOf(result)];
    const inPanel = result.decodings.length / (columns * rows);
    const panel = Math.floor(index / inPanel);
    const corner =
      Math.floor(panel / columns) * result.view.height * width +
      (panel % columns) * result.view.width;
    const to = { start: corner * channels + (index % inPanel), width, channels };
    const scatter = (samples: Samples, frames: Samples[]): void =>
      this.layout.scatter(samples, tile, result.view, frames, to);
    if (opened instanceof Uint8Array) scatter(opened, this.#bytes);
    else {
      const { span, low } = result.decodings[index];
      const values = turnsToReals(turns, span, low);
      scatter(values, this.#values);
      scatter(realsToBytes(values), this.#bytes);
    }
  }

  results(): Omit<ProcessedFrame, "stats">[] {
    const { form, ...shape } = this.#terms.result;
    return this.#bytes.map((data, at) =>
      form === "bytes" ? { ...shape, data } : { ...shape, data, values: this.#values[at] },
    );
  }

  #open(opening: Opening): Uint8Array | Uint32Array {
    return parsing("The server's reply", () => decryptInWasm(this.#cipher, opening, this.#room));
  }
}
