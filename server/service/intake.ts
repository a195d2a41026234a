import { parsing } from "../../web/sdk/errors.ts";
import type { Manifest } from "../../web/sdk/protocol/manifest.ts";
import type { Lane } from "../../web/sdk/types.ts";
import type { Upload } from "../planner/flow.ts";
import type { Scheme } from "../scheme.ts";

/** A seed, and the counter of its next ciphertext. */
interface Series {
  seed: Uint8Array;
  counter: number;
}

/** Checks that one connection's ciphertexts under one preset are whole and in order. */
export class Intake {
  readonly #scheme: Scheme;
  #announced: Series | undefined;
  #detour: Series | undefined;
  readonly #publicCounters: Record<Lane, bigint> = { boot: 0n, live: 0n };

  constructor(scheme: Scheme) {
    this.#scheme = scheme;
  }

  announce(seed: Uint8Array): void {
    this.#announced = { seed, counter: 0 };
  }

  /** One of a frame's ciphertexts, which under a public key brings its own c1. */
  openFeed(message: Uint8Array, count: number, { lane, bits, c1Bits }: Manifest): Upload {
    if (c1Bits === undefined) return this.open(message, count, bits);
    const { ring } = this.#scheme;
    const counter = this.#publicCounters[lane]++;
    return {
      c0: parsing("A ciphertext", () => ring.publicC0(message, counter, count, bits, c1Bits)),
      liveC1: () => parsing("A ciphertext", () => ring.publicLiveC1(message)),
      c1: (bits) => parsing("A ciphertext", () => ring.publicC1(message, bits)),
    };
  }

  /** Checks that a message is of this size, and next under its seed. A new seed starts a detour. */
  open(message: Uint8Array, count: number, bits: number): Upload {
    const { ring } = this.#scheme;
    return parsing("A ciphertext", () => {
      const seed = ring.seedOf(message);
      const series = [this.#announced, this.#detour].find(
        (known) => known && Buffer.compare(known.seed, seed) === 0,
      ) ?? { seed, counter: 0 };
      if (series !== this.#announced) this.#detour = series;
      const counter = BigInt(series.counter++);
      return {
        c0: ring.c0(message, counter, count, bits),
        liveC1: () => ring.liveC1(seed, counter),
        c1: (bits) => ring.c1(seed, counter, bits),
        foreseen: series === this.#announced ? Number(counter) : undefined,
      };
    });
  }
}
