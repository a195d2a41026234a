import { parsing, VeilcastError } from "../../web/sdk/errors.ts";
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

/** What the server holds of one connection under one preset: seeds, keys and masks. */
export class Client {
  readonly keys = { pieces: [] as Uint8Array[] } satisfies KeySet;
  readonly #options: ClientOptions;
  readonly #lanes = new Map<Lane, { seed: Uint8Array; counter: number }>();
  #boot: Promise<{ engine: Engine; bank: MaskBank }> | undefined;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  isReady(lane: Lane): boolean {
    return lane === "live" ? this.#lanes.has(lane) : this.#boot !== undefined;
  }

  setSeed(lane: Lane, seed: Uint8Array): void {
    if (this.#lanes.has(lane)) throw outOfOrder("A second seed");
    this.#lanes.set(lane, { seed, counter: 0 });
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

  /** Checks that a message is the lane's next ciphertext, of this size. */
  open(message: Uint8Array, lane: Lane, count: number, bits: number): Upload {
    const state = this.#lanes.get(lane) as { seed: Uint8Array; counter: number };
    const [{ seed }, counter] = [state, state.counter++];
    const { ring } = this.#options.scheme;
    const c0 = parsing("A ciphertext", () => ring.c0(message, seed, BigInt(counter), count, bits));
    return { c0, seed, counter };
  }

  /** As `open`, for the answer to a client-aided step, which has a seed of its own. */
  openAnswer(message: Uint8Array, count: number, bits: number): Upload {
    const { ring } = this.#options.scheme;
    return parsing("An answer", () => {
      const seed = ring.seedOf(message);
      return { c0: ring.c0(message, seed, 0n, count, bits), seed, counter: 0 };
    });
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
    const { seed } = this.#lanes.get("boot") as { seed: Uint8Array };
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
