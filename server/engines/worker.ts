import type { Program } from "../planner/program.ts";
import { bytesOf, type Scheme } from "../scheme.ts";
import type { KeySet, Outcome, Task } from "./engine.ts";
import { type Command, WorkerProcess } from "./worker-process.ts";

/** A task runs this long before the pool may put a more urgent one in its place. */
const SLICE_MS = 40;
/**
 * What a worker keeps loaded beside the mask program: key sets, and limbs of programs' constants.
 * On `video` they take 200 MB each, and 256 KB each.
 */
const KEPT = { keys: 3, program: 2400 };
/** What a program counts for beside its constants, in limbs. */
const PROGRAM_OVERHEAD = 10;

type Kind = keyof typeof KEPT;

interface Slice {
  /** The operations done so far. */
  position: number;
  ms: number;
  outputs: Uint8Array[] | null;
}

/** A worker process, and a record of what it holds. Calls must not overlap. */
export class Worker {
  readonly process: WorkerProcess;
  readonly #scheme: Scheme;
  readonly #preload: Program | undefined;
  /** What is loaded, from the least recently used, with its number in the worker. */
  readonly #held: Record<Kind, Map<object, { id: number; size: number }>> = {
    keys: new Map(),
    program: new Map(),
  };
  readonly #jobs = new Map<Task, { job: number; ms: number }>();
  /** Tasks and key sets to free at the next sweep, which never falls inside a load. */
  #released: (Task | KeySet)[] = [];
  #numbers = 0;
  #started = false;

  /** The preloaded program is never let go. */
  constructor(command: Command, scheme: Scheme, preload?: Program) {
    this.#preload = preload;
    this.process = new WorkerProcess(command);
    this.#scheme = scheme;
  }

  get hasLitter(): boolean {
    return this.#released.length > 0;
  }

  async load(program: Program): Promise<number> {
    const constants = program.operations.filter(({ op }) => op === "constant");
    const size = constants.reduce((sum, { limbs }) => sum + limbs, PROGRAM_OVERHEAD);
    return this.#hold("program", program, program === this.#preload ? 0 : size, async (id) => {
      const operations = program.operations.map((operation) =>
        operation.op === "constant"
          ? { ...operation, values: bytesOf(operation.values) }
          : operation,
      );
      await this.#call("program", { id, operations });
    });
  }

  /** Runs one slice of a task, and gives its outcome if that was the last. */
  async advance(task: Task): Promise<Outcome | undefined> {
    const program = await this.load(task.program);
    const keys = await this.#hold("keys", task.keys, 1, (id) => this.#loadKeys(id, task.keys));
    const begun = this.#jobs.get(task);
    const state = begun ?? { job: this.#numbers++, ms: 0 };
    this.#jobs.set(task, state);
    const inputs = begun ? null : task.inputs;
    const slice = await this.#call<Slice>("run", {
      job: state.job,
      program,
      keys,
      inputs,
      ms: SLICE_MS,
    });
    state.ms += slice.ms;
    task.onProgress?.(slice.position / task.program.operations.length);
    return slice.outputs ? { outputs: slice.outputs, ms: state.ms } : undefined;
  }

  /** Marks a task's registers, or a key set, to be freed. */
  release(thing: Task | KeySet): void {
    this.#released.push(thing);
  }

  async sweep(): Promise<void> {
    const ids = this.#released.splice(0).flatMap((thing) => {
      const id = this.#jobs.get(thing as Task)?.job ?? this.#held.keys.get(thing)?.id;
      this.#jobs.delete(thing as Task);
      this.#held.keys.delete(thing);
      return id ?? [];
    });
    await this.process.call("free", { ids });
  }

  async #hold(
    kind: Kind,
    thing: object,
    size: number,
    load: (id: number) => Promise<void>,
  ): Promise<number> {
    const held = this.#held[kind];
    const known = held.get(thing);
    held.delete(thing);
    let excess = [...held.values()].reduce((sum, other) => sum + other.size, size - KEPT[kind]);
    for (const [oldest, other] of held) {
      if (excess <= 0 || known) break;
      if (other.size === 0) continue;
      held.delete(oldest);
      excess -= other.size;
      await this.process.call("free", { ids: [other.id] });
    }
    const id = known?.id ?? this.#numbers++;
    held.set(thing, { id, size });
    if (!known) await load(id);
    return id;
  }

  async #loadKeys(id: number, { pieces }: KeySet): Promise<void> {
    const { ring, degree } = this.#scheme;
    const limbs = ring.chain.length + ring.special.length;
    const half = ring.digits * limbs * degree;
    for (const [key, element] of ring.galoisElements.entries()) {
      // Every `a`, digit by digit and limb by limb, and then every `b`.
      const words = new BigUint64Array(2 * half);
      for (const [index, piece] of pieces.entries()) {
        const [owner, digit, limb] = ring.keyPlace(index);
        if (owner !== key) continue;
        const [both, at] = [ring.keyPiece(piece, index), (digit * limbs + limb) * degree];
        words.set(both.subarray(0, degree), at);
        words.set(both.subarray(degree), half + at);
      }
      await this.#call("key", { id, element, limbs: bytesOf(words) });
    }
  }

  async #call<T>(method: string, params: object): Promise<T> {
    if (!this.#started) {
      const { ring, degree } = this.#scheme;
      // Decimal, since a 60-bit prime does not fit a JavaScript number.
      const chain = Array.from(ring.chain, (prime) => [String(prime), String(ring.root(prime))]);
      await this.process.call("start", {
        degree,
        chain,
        special: Array.from(ring.special, String),
        digits: ring.digits,
      });
      this.#started = true;
    }

    return this.process.call<T>(method, params);
  }
}
