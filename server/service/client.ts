import { VeilcastError } from "../../web/sdk/errors.ts";
import type { Control } from "../../web/sdk/protocol/control.ts";
import type { Bank, Lane } from "../../web/sdk/types.ts";
import type { Engine, KeySet, Outcome, Task } from "../engines/engine.ts";
import { maskPlan } from "../planner/boot/mask.ts";
import type { Scheme } from "../scheme.ts";
import { Intake } from "./intake.ts";
import type { KeyLease, KeyStore } from "./keys/store.ts";
import type { Budget } from "./limits.ts";
import { MaskBank } from "./mask-bank.ts";

/** One connection's share: sixteen masks of `video`, or three of `deep`. */
const BANK_BYTES = 112 * 2 ** 20;

export interface ClientOptions {
  scheme: Scheme;
  keyStore: KeyStore;
  /** Called only once the server has all the keys. */
  startEngine(): Promise<Engine>;
  /** What masks made ahead draw on, if any are to be made. */
  banks: Budget | undefined;
  onBank(bank: Bank): void;
  signal: AbortSignal;
}

interface Boot {
  engine: Engine;
  bank: MaskBank;
}

/** What the server holds of one connection under one preset: seeds, keys and masks. */
export class Client {
  readonly intake: Intake;
  readonly #options: ClientOptions;
  #keyed: { lease: KeyLease; seed: Uint8Array } | undefined;
  #boot: Promise<Boot> | undefined;

  constructor(options: ClientOptions) {
    this.#options = options;
    this.intake = new Intake(options.scheme);
  }

  get keys(): KeySet {
    const keys = this.#keyed?.lease.keys;
    if (!keys) throw outOfOrder("A ciphertext");
    return keys;
  }

  isReady(lane: Lane): boolean {
    return lane === "live" || this.#boot !== undefined;
  }

  /** Gives the number of key pieces held. */
  async announce(control: Control<"seed">): Promise<number> {
    if (this.#keyed) throw outOfOrder("A second seed");
    const [{ scheme, keyStore, signal }, seed] = [this.#options, Uint8Array.from(control.seed)];
    this.intake.announce(seed);
    this.#keyed = { lease: await keyStore.lease(scheme, control, signal), seed };
    return this.#took(this.#keyed);
  }

  /** Gives the number of key pieces held. */
  async addKeyPiece(message: Uint8Array): Promise<number> {
    if (this.#boot || !this.#keyed) throw outOfOrder("A key piece");
    await this.#keyed.lease.add(message);
    return this.#took(this.#keyed);
  }

  async run(task: Omit<Task, "keys" | "signal">): Promise<Outcome> {
    const { engine } = await this.#ready();
    return engine.run({ ...task, keys: this.keys, signal: this.#options.signal });
  }

  async mask(counter: number, onProgress: (done: number) => void): Promise<Outcome> {
    return (await this.#ready()).bank.take(counter, onProgress);
  }

  #took({ lease, seed }: { lease: KeyLease; seed: Uint8Array }): number {
    if (lease.keys) {
      this.#boot = this.#openBank(lease.keys, seed);
      // Live frames can go on without an engine, so its failure waits for one that needs it.
      this.#boot.catch(() => {});
    }
    return lease.count;
  }

  #ready(): Promise<Boot> {
    return this.#boot ?? Promise.reject(outOfOrder("A ciphertext"));
  }

  async #openBank(keys: KeySet, seed: Uint8Array): Promise<Boot> {
    const { scheme, startEngine, banks, onBank, signal } = this.#options;
    const engine = await startEngine();
    const maskBytes = 2 * scheme.bytesAt(maskPlan(scheme).limbs);
    const capacity = Math.floor(Math.min(BANK_BYTES, banks?.left ?? 0) / maskBytes);
    banks?.take(capacity * maskBytes, signal);
    signal.addEventListener("abort", () => engine.forget(keys));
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
