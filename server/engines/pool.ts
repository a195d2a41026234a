import { VeilcastError } from "../../web/sdk/errors.ts";
import type { Program } from "../planner/program.ts";
import { type Engine, type KeySet, type Log, type Outcome, type Task, Urgency } from "./engine.ts";
import { Keeper, type Made } from "./keeper.ts";
import { Shares } from "./shares.ts";
import { type Holder, Worker } from "./worker.ts";
import type { WorkerKind } from "./worker-kind.ts";

/** A task fails once this many workers have ended under it. After the first it runs alone. */
const MOST_DEATHS = 3;

export interface PoolOptions {
  name: string;
  kind: WorkerKind;
  workers: number;
  /** A program to load at the start, so that no client waits for it. */
  preload?: Program;
  log?: Log;
}

/** One try at a task. */
interface Entry {
  task: Task;
  /** What lasts from one try to the next. */
  history: { arrival: number; deaths: number };
  /** A task stays with the worker that holds its registers, or its inputs. */
  worker?: Worker;
  /** Whether a slice of it is under way. */
  running: boolean;
  /** With nothing, if its worker has ended and it is to begin again. */
  resolve(made?: Made<Holder>): void;
  reject(error: unknown): void;
}

/** An engine of worker processes. Tasks run in short slices, so a reply never waits for a mask. */
export class WorkerPool implements Engine {
  readonly name: string;
  readonly concurrency: number;
  readonly #options: PoolOptions;
  readonly #workers: Worker[];
  readonly #entries = new Set<Entry>();
  readonly #keeper = new Keeper<Holder>((task) => this.#make(task));
  readonly #shares = new Shares();
  #arrivals = 0;
  #closed = false;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.name = options.name;
    this.concurrency = options.workers * options.kind.lanes;
    this.#workers = Array.from({ length: options.workers }, () => this.#spawn());
  }

  get pids(): number[] {
    return this.#workers.flatMap(({ process }) =>
      process.alive && process.pid ? [process.pid] : [],
    );
  }

  run(task: Task): Promise<Outcome> {
    return this.#keeper.run(task);
  }

  forget(keys: KeySet): void {
    this.#keeper.forget(keys);
    for (const worker of this.#workers) worker.forget(keys);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const entry of this.#entries) this.#fail(entry, shutDown());
    for (const { process } of this.#workers) process.stop("was shut down");
    await Promise.all(this.#workers.map(({ process }) => process.exited));
  }

  async #make(task: Task): Promise<Made<Holder>> {
    const history = { arrival: this.#arrivals++, deaths: 0 };
    for (;;) {
      await this.#keeper.restore(task);
      if (this.#closed) throw shutDown();
      const worker = this.#keeper.placesOf(task)[0]?.worker;
      const made = await new Promise<Made<Holder> | undefined>((resolve, reject) => {
        this.#entries.add({ task, history, worker, running: false, resolve, reject });
        this.#dispatch();
      });
      if (made) return made;
    }
  }

  #spawn(): Worker {
    const { name, kind, preload, log } = this.#options;
    const worker = new Worker(kind, (input) => this.#keeper.find(input), preload);
    void worker.process.exited.then(() => {
      const reason = worker.process.failure?.message;
      if (!this.#closed) log?.warn({ engine: name, reason }, "a worker ended; its work is redone");
    });
    return worker;
  }

  /** Gives each free lane the best task that it can run. */
  #dispatch(): void {
    for (const entry of this.#entries) {
      const { task, worker, running } = entry;
      if (running) continue;
      if (task.signal?.aborted) this.#fail(entry, task.signal.reason);
      else if (worker?.process.failure || this.#keeper.placesOf(task).some((it) => it.isLost()))
        this.#settle(entry);
    }
    this.#shares.update([...this.#entries].map(({ task }) => task));
    const rivals = this.#workers.map((worker) =>
      [...this.#entries].filter((entry) => entry.running && entry.worker === worker),
    );
    const reserved = new Set<number>();
    for (const { entry, seat } of this.#offers(rivals)) {
      if (entry.running || reserved.has(seat)) continue;
      // Alone, a task that kills its worker takes the blame alone.
      if (rivals[seat].length > 0 && [entry, ...rivals[seat]].some(isSuspect)) reserved.add(seat);
      else if (this.#admits(entry.task, rivals[seat])) {
        // Replaced only when there is work, so a worker that cannot start fails tasks and does not spin.
        if (!this.#workers[seat].process.alive) this.#workers[seat] = this.#spawn();
        rivals[seat].push(entry);
        void this.#advance(entry, this.#workers[seat]);
      }
    }
  }

  /** Each waiting task with each worker that could take it, from the best pair to the worst. */
  #offers(rivals: readonly Entry[][]): { entry: Entry; seat: number }[] {
    const { lanes, headStartMs } = this.#options.kind;
    const waiting = [...this.#entries].filter(({ running }) => !running);
    const offers = this.#workers.flatMap((worker, seat) =>
      waiting
        .filter((entry) => rivals[seat].length < lanes && (entry.worker ?? worker) === worker)
        .map((entry) => {
          const { task, history } = entry;
          const rank = [
            task.urgency,
            // Every task that has begun holds memory, so few may.
            Number(!worker.hasBegun(task)),
            this.#shares.of(task.keys) + (worker.mustSwapFor(task.keys) ? headStartMs : 0),
            history.arrival,
            Number(!worker.hasKeys(task.keys)),
          ];
          return { entry, seat, rank };
        }),
    );
    return offers.sort((a, b) => a.rank.reduce((order, x, at) => order || x - b.rank[at], 0));
  }

  #admits({ urgency }: Task, others: readonly Entry[]): boolean {
    const { lanes, replyLanes, contends } = this.#options.kind;
    const rivals = others.map(({ task }) => task.urgency);
    const masks = rivals.filter((rival) => rival !== Urgency.reply);
    if (urgency !== Urgency.reply && masks.length >= lanes - replyLanes) return false;
    return rivals.length < lanes && !(contends && rivals.some((rival) => rival < urgency));
  }

  async #advance(entry: Entry, worker: Worker): Promise<void> {
    const { task, history } = Object.assign(entry, { worker, running: true });
    try {
      const { ms, made } = await worker.advance(task);
      this.#shares.charge(task.keys, ms);
      // An aborted task ends below, so that what it kept is freed.
      if (made && !task.signal?.aborted) this.#settle(entry, made);
    } catch (cause) {
      worker.process.stop("failed");
      if (++history.deaths === MOST_DEATHS) {
        const { message } = VeilcastError.from(
          cause,
          "engine-failed",
          "The server's worker failed",
        );
        const verdict = `A frame's work ended ${MOST_DEATHS} workers in turn. ${message}`;
        this.#fail(entry, new VeilcastError("engine-failed", verdict, { cause }));
      }
    }
    entry.running = false;
    this.#dispatch();
  }

  #settle(entry: Entry, made?: Made<Holder>): void {
    this.#entries.delete(entry);
    entry.resolve(made);
  }

  #fail(entry: Entry, error: unknown): void {
    this.#entries.delete(entry);
    entry.worker?.release(entry.task);
    entry.reject(error);
  }
}

function isSuspect({ history }: Entry): boolean {
  return history.deaths > 0;
}

export function shutDown(): VeilcastError {
  return new VeilcastError("shutting-down", "The server is shutting down.");
}
