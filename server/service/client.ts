import { parsing, VeilcastError } from "../../web/sdk/errors.ts";
import type { Manifest } from "../../web/sdk/protocol/manifest.ts";
import type { Bank, Lane } from "../../web/sdk/types.ts";
import type { Engine, KeySet, Outcome, Task } from "../engines/engine.ts";
import { maskPlan } from "../planner/boot/mask.ts";
import type { Upload } from "../planner/flow.ts";
import type { Scheme } from "../scheme.ts";
import { MaskBank } from "./mask-bank.ts";

export interface ClientOptions {
  scheme: Scheme;
  /** Called only once the client has sent all its keys. */
  startEngine(): Promise<Engine>;
  /** The most bytes of masks to prepare ahead. */
  bankBytes: number;
  onBank(bank: Bank): void;
  signal: AbortSignal;
}

/** A seed, and the counter of its next ciphertext. */
interface Series {
  seed: Uint8Array;
  counter: number;
}

/** What the server holds of one connection under one preset: seeds, keys and masks. */
export class Client {
  readonly keys = { pieces: [] as Uint8Array[] } satisfies KeySet;
  readonly #options: ClientOptions;
  #announced: Series | undefined;
  #detour: Series | undefined;
  readonly #publicCounters: Record<Lane, bigint> = { boot: 0n, live: 0n };
  #boot: Promise<{ engine: Engine; bank: MaskBank }> | undefined;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  isReady(lane: Lane): boolean {
    return lane === "live" || this.#boot !== undefined;
  }

  setSeed(seed: Uint8Array): void {
    if (this.#announced) throw outOfOrder("A second seed");
    this.#announced = { seed, counter: 0 };
  }

  /** Gives the number of pieces held. */
  addKeyPiece(message: Uint8Array): number {
    const [{ ring }, { pieces }] = [this.#options.scheme, this.keys];
    if (this.#boot) throw outOfOrder("A key piece");
    parsing("A key piece", () => ring.keyPiece(message, pieces.length));
    if (pieces.push(message) === ring.keyPieces) {
      this.#boot = this.#openBank();
      // Live frames can go on without an engine, so its failure waits for one that needs it.
      this.#boot.catch(() => {});
    }
    return pieces.length;
  }

  /** Checks that a message is of this size, and next under its seed. A new seed starts a detour. */
  open(message: Uint8Array, count: number, bits: number): Upload {
    const { ring } = this.#options.scheme;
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

  /** As `open`, for a ciphertext under a public key, which brings its own c1. */
  openPublic(message: Uint8Array, count: number, { lane, bits, c1Bits = 0 }: Manifest): Upload {
    const { ring } = this.#options.scheme;
    const counter = this.#publicCounters[lane]++;
    return {
      c0: parsing("A ciphertext", () => ring.publicC0(message, counter, count, bits, c1Bits)),
      liveC1: () => ring.publicLiveC1(message),
      c1: (bits) => ring.publicC1(message, bits),
    };
  }

  async run(task: Omit<Task, "keys" | "signal">): Promise<Outcome> {
    const { engine } = await this.#ready();
    return engine.run({ ...task, keys: this.keys, signal: this.#options.signal });
  }

  async mask(counter: number, onProgress: (done: number) => void): Promise<Outcome> {
    return (await this.#ready()).bank.take(counter, onProgress);
  }

  #ready(): Promise<{ engine: Engine; bank: MaskBank }> {
    return this.#boot ?? Promise.reject(outOfOrder("A ciphertext"));
  }

  async #openBank(): Promise<{ engine: Engine; bank: MaskBank }> {
    const { scheme, startEngine, bankBytes, onBank, signal } = this.#options;
    const capacity = Math.floor(bankBytes / (2 * scheme.bytesAt(maskPlan(scheme).limbs)));
    const [engine, { keys }] = [await startEngine(), this];
    signal.addEventListener("abort", () => engine.forget(keys));
    const { seed } = this.#announced as Series;
    const onChange = (ready: number): void => onBank({ ready, capacity });
    return {
      engine,
      bank: new MaskBank({ scheme, engine, keys, seed, capacity, signal, onChange }),
    };
  }
}

export function outOfOrder(what: string): VeilcastError {
  return new VeilcastError("bad-message", `${what} came out of order.`);
}
