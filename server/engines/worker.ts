import { type Program, packable } from "../planner/program.ts";
import type { KeySet, Outcome, Task } from "./engine.ts";
import type { Made, Place } from "./keeper.ts";
import type { WorkerKind } from "./worker-kind.ts";
import { WorkerProcess } from "./worker-process.ts";

/** The limbs of constants that stay loaded beside the mask's. On `video` one is at most 256 KB. */
const KEPT_LIMBS = 2400;
/** What a program counts for beside its constants, in limbs. */
const PROGRAM_OVERHEAD = 10;

type Holding = "keys" | "program";

interface Slice {
  /** The share of the job that is done. */
  done: number;
  ms: number;
  outputs: Uint8Array[] | null;
  profile?: Outcome["profile"];
}

/** The worker that kept a task's outputs. */
export interface Holder extends Place {
  worker: Worker;
  job: number;
}

/** Says where an input is, if it stands for a kept output. */
type Finder = (input: Uint8Array) => { place: Holder; output: number } | undefined;

/** A worker process, and a record of what it holds. */
export class Worker {
  readonly process: WorkerProcess;
  readonly #kind: WorkerKind;
  readonly #find: Finder;
  readonly #preload: Program | undefined;
  /** What is loaded, from the least recently used, with its number in the worker. */
  readonly #held: Record<Holding, Map<object, { id: number; size: number }>> = {
    keys: new Map(),
    program: new Map(),
  };
  readonly #jobs = new Map<Task, { job: number; ms: number }>();
  #numbers = 0;
  /** Loading and freeing take turns, so that nothing is freed between its load and its use. */
  #turn: Promise<unknown>;

  /** The preloaded program is never let go. */
  constructor(kind: WorkerKind, find: Finder, preload?: Program) {
    this.#find = find;
    this.#kind = kind;
    this.#preload = preload;
    this.process = new WorkerProcess(kind.command);
    this.#turn = Promise.resolve();
    this.#inBackground(async () => {
      await this.process.call("start", kind.start);
      if (preload) await this.#loadProgram(preload);
    });
  }

  /** Runs one slice of a task, and gives its time, and what it made if that was the last. */
  async advance(task: Task): Promise<{ ms: number; made?: Made<Holder> }> {
    const begun = this.#jobs.get(task);
    const state = begun ?? { job: this.#numbers++, ms: 0 };
    this.#jobs.set(task, state);
    const keep = this.#kind.keeps && task.keep === true;
    const slice = (begin: object | null): Promise<Slice> =>
      this.process.call("run", { job: state.job, begin, ms: this.#kind.sliceMs });
    // A job that has begun holds its own program and keys. In an array, the call's answer is not
    // waited for within the turn.
    const [running] = begun
      ? [slice(null)]
      : await this.#inTurn(async () => [
          slice({
            program: await this.#loadProgram(task.program),
            keys: await this.#loadKeys(task.keys),
            inputs: this.#inputsOf(task),
            keep,
          }),
        ]);
    const { done, ms, outputs, profile } = await running;
    state.ms += ms;
    task.onProgress?.(done);
    if (!outputs) return { ms };
    const made = { outputs, ms: state.ms, profile };
    if (!keep) {
      this.release(task);
      return { ms, made: { ...made, outputs: this.#outputsOf(task, outputs) } };
    }
    const [isLost, free] = [(): boolean => !this.process.alive, (): void => this.release(task)];
    return { ms, made: { ...made, place: { worker: this, job: state.job, isLost, free } } };
  }

  hasBegun(task: Task): boolean {
    return this.#jobs.has(task);
  }

  hasKeys(keys: KeySet): boolean {
    return this.#held.keys.has(keys);
  }

  /** Whether loading these keys would put out another set. */
  mustSwapFor(keys: KeySet): boolean {
    return !this.hasKeys(keys) && this.#held.keys.size >= this.#kind.keySets;
  }

  /** Frees a task's registers, or its kept outputs. No slice of it may be under way. */
  release(task: Task): void {
    const { job } = this.#jobs.get(task) ?? {};
    if (this.#jobs.delete(task)) this.#inBackground(() => this.#free(job));
  }

  forget(keys: KeySet): void {
    this.#inBackground(async () => {
      const { id } = this.#held.keys.get(keys) ?? {};
      if (this.#held.keys.delete(keys)) await this.#free(id);
    });
  }

  #inTurn<T>(action: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(action);
    // After a failure nothing is known of the worker's state. Its next task gets the reason.
    this.#turn = result.catch(() => this.process.stop("failed"));
    return result;
  }

  #inBackground(action: () => Promise<unknown>): void {
    void this.#inTurn(action);
  }

  /** Calls take effect in order, so no later one need wait for this one's answer. */
  async #free(id: number | undefined): Promise<void> {
    this.process.call("free", { id }).catch(() => {});
  }

  #inputsOf({ program, inputs }: Task): unknown[] {
    const sent: unknown[] = inputs.map((input) => {
      const kept = this.#find(input);
      return kept ? { job: kept.place.job, output: kept.output } : input;
    });
    for (const operation of program.operations) {
      if (operation.op === "raise" && this.#kind.raised)
        sent[operation.input] = this.#kind.raised(inputs[operation.input], operation.limbs);
    }
    return sent;
  }

  #outputsOf({ program }: Task, outputs: Uint8Array[]): Uint8Array[] {
    const { exported } = this.#kind;
    if (!exported) return outputs;
    return program.operations
      .filter(({ op }) => op === "store" || op === "export")
      .map(({ op }, at) => (op === "export" ? exported(outputs[at]) : outputs[at]));
  }

  #loadProgram(program: Program): Promise<number> {
    const size = (): number =>
      program === this.#preload
        ? 0
        : program.operations.reduce(
            (sum, { op, limbs }) => sum + (op === "constant" ? limbs : 0),
            PROGRAM_OVERHEAD,
          );
    return this.#hold("program", program, size, async (id) => {
      const operations = program.operations.map(packable);
      await this.process.call("program", { id, operations });
    });
  }

  #loadKeys(keys: KeySet): Promise<number> {
    return this.#hold(
      "keys",
      keys,
      () => 1,
      async (id) => {
        for (const key of this.#kind.keys(keys)) await this.process.call("key", { id, ...key });
      },
    );
  }

  async #hold(
    kind: Holding,
    thing: object,
    sizeOf: () => number,
    load: (id: number) => Promise<void>,
  ): Promise<number> {
    const held = this.#held[kind];
    const known = held.get(thing);
    if (known) {
      held.delete(thing);
      held.set(thing, known);
      return known.id;
    }
    const entry = { id: this.#numbers++, size: sizeOf() };
    const room = kind === "keys" ? this.#kind.keySets : KEPT_LIMBS;
    let excess = [...held.values()].reduce((sum, { size }) => sum + size, entry.size - room);
    for (const [oldest, { id, size }] of held) {
      if (excess <= 0) break;
      if (size === 0) continue;
      held.delete(oldest);
      excess -= size;
      await this.#free(id);
    }
    held.set(thing, entry);
    await load(entry.id);
    return entry.id;
  }
}
