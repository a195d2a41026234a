import type { Program } from "../planner/program.ts";
import { bytesOf, type Scheme } from "../scheme.ts";
import type { KeySet, Outcome, Task } from "./engine.ts";
import { type Command, WorkerProcess } from "./worker-process.ts";

/** A task runs this long before the pool may put a more urgent one in its place. */
const SLICE_MS = 40;
/** What a worker keeps loaded. Together these hold it under 2 GB. */
const KEPT = { keys: 3, program: 4 };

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
  /** What is loaded, from the least recently used, with its number in the worker. */
  readonly #held: Record<Kind, Map<object, number>> = { keys: new Map(), program: new Map() };
  readonly #jobs = new Map<Task, { job: number; ms: number }>();
  /** Tasks and key sets to free at the next sweep, which never falls inside a load. */
  #released: (Task | KeySet)[] = [];
  #numbers = 0;
  #started = false;

  constructor(command: Command, scheme: Scheme) {
    this.process = new WorkerProcess(command);
    this.#scheme = scheme;
  }

  get hasLitter(): boolean {
    return this.#released.length > 0;
  }

  async load(program: Program): Promise<number> {
    return this.#hold("program", program, async (id) => {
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
    const keys = await this.#hold("keys", task.keys, (id) => this.#loadKeys(id, task.keys));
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
      const id = this.#jobs.get(thing as Task)?.job ?? this.#held.keys.get(thing);
      this.#jobs.delete(thing as Task);
      this.#held.keys.delete(thing);
      return id ?? [];
    });
    await this.process.call("free", { ids });
  }

  async #hold(kind: Kind, thing: object, load: (id: number) => Promise<void>): Promise<number> {
    const held = this.#held[kind];
    const known = held.get(thing);
    const id = known ?? this.#numbers++;
    held.delete(thing);
    held.set(thing, id);
    for (const [oldest, number] of [...held].slice(0, -KEPT[kind])) {
      held.delete(oldest);
      await this.process.call("free", { ids: [number] });
    }
    if (known === undefined) await load(id);
    return id;
  }

  async #loadKeys(id: number, { pieces }: KeySet): Promise<void> {
    const { preset, bridge, degree } = this.#scheme;
    const limbs = preset.chain.length + preset.special.length;
    const half = preset.digits * limbs * degree;
    for (const [key, element] of preset.galoisElements.entries()) {
      // Every `a`, digit by digit and limb by limb, and then every `b`.
      const words = new BigUint64Array(2 * half);
      for (const [index, piece] of pieces.entries()) {
        const [owner, digit, limb] = preset.keyPlace(index);
        if (owner !== key) continue;
        const [both, at] = [bridge.keyPiece(piece, index), (digit * limbs + limb) * degree];
        words.set(both.subarray(0, degree), at);
        words.set(both.subarray(degree), half + at);
      }
      await this.#call("key", { id, element, limbs: bytesOf(words) });
    }
  }

  async #call<T>(method: string, params: object): Promise<T> {
    if (!this.#started) {
      const { preset, degree } = this.#scheme;
      // Decimal, since a 60-bit prime does not fit a JavaScript number.
      const chain = Array.from(preset.chain, (prime) => [
        String(prime),
        String(preset.root(prime)),
      ]);
      await this.process.call("start", {
        degree,
        chain,
        special: Array.from(preset.special, String),
        digits: preset.digits,
      });
      this.#started = true;
    }

    return this.process.call<T>(method, params);
  }
}
