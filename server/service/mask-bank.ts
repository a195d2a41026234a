import { type Engine, type KeySet, type Outcome, type Task, Urgency } from "../engines/engine.ts";
import { maskPlan } from "../planner/boot/mask.ts";
import { TUNING } from "../planner/boot/tuning.ts";
import { bytesOf, type Scheme } from "../scheme.ts";

export interface BankOptions {
  scheme: Scheme;
  engine: Engine;
  keys: KeySet;
  /** The client's public seed. */
  seed: Uint8Array;
  /** The most masks to hold or work on ahead. */
  capacity: number;
  signal: AbortSignal;
  onChange(ready: number): void;
}

interface Mask {
  task: Task;
  outcome: Promise<Outcome>;
  ready?: Outcome;
}

/** One connection's masks, by counter. Each is handed out once, in order. */
export class MaskBank {
  readonly #options: BankOptions;
  readonly #ahead = new Map<number, Mask>();
  #next = 0;

  constructor(options: BankOptions) {
    this.#options = options;
    this.#fill();
  }

  /** A counter's mask: from the bank, or else made now. */
  take(counter: number, onProgress: (done: number) => void): Promise<Outcome> {
    this.#next = Math.max(this.#next, counter + 1);
    // The engine would make lost masks again, but only as each came to be read.
    for (const [at, { ready }] of this.#ahead) {
      if (!ready?.kept?.isLost()) continue;
      ready.kept.free();
      this.#ahead.delete(at);
    }
    const mask = this.#ahead.get(counter) ?? this.#prepare(counter);
    this.#ahead.delete(counter);
    Object.assign(mask.task, { urgency: Urgency.awaitedMask, onProgress });
    this.#options.engine.hurry?.(mask.task);
    this.#fill();
    return mask.outcome;
  }

  /** Starts no more than the engine can work on. */
  #fill(): void {
    const { capacity, engine, signal, onChange } = this.#options;
    if (signal.aborted) return;
    const ready = [...this.#ahead.values()].filter((mask) => mask.ready).length;
    onChange(ready);
    const wanted = Math.min(capacity, ready + engine.concurrency);
    for (let counter = this.#next; this.#ahead.size < wanted; counter++) {
      if (!this.#ahead.has(counter)) this.#ahead.set(counter, this.#prepare(counter));
    }
  }

  #prepare(counter: number): Mask {
    const { scheme, engine, keys, seed, signal } = this.#options;
    const c1 = scheme.ring.c1(seed, BigInt(counter), TUNING[scheme.name].raisedBits);
    const task: Task = {
      program: maskPlan(scheme).program,
      keys,
      inputs: [bytesOf(c1)],
      keep: true,
      urgency: Urgency.maskAhead,
      signal,
    };
    const mask = { task, outcome: engine.run(task) };
    mask.outcome.then(
      (ready) => {
        Object.assign(mask, { ready });
        this.#fill();
      },
      // Nobody waits for a mask made ahead: it is made again when the next frame comes.
      () => this.#ahead.delete(counter),
    );
    return mask;
  }
}
