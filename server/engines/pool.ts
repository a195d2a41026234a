import { VeilcastError } from "../../web/sdk/errors.ts";
import type { Program } from "../planner/program.ts";
import { type Engine, type KeySet, type Outcome, type Task, Urgency } from "./engine.ts";
import { keeperOf, Worker } from "./worker.ts";
import type { WorkerKind } from "./worker-kind.ts";

export interface PoolOptions {
  name: string;
  kind: WorkerKind;
  workers: number;
  /** A program to load at the start, so that no client waits for it. */
  preload?: Program;
}

interface Entry {
  task: Task;
  /** A task stays with the worker that holds its registers, or its inputs. */
  worker?: Worker;
  /** Whether a slice of it is under way. */
  running: boolean;
  resolve(outcome: Outcome): void;
  reject(error: unknown): void;
}

/** An engine of worker processes. Tasks run in short slices, so a reply never waits for a mask. */
export class WorkerPool implements Engine {
  readonly name: string;
  readonly concurrency: number;
  readonly #options: PoolOptions;
  readonly #workers: Worker[];
  /** In order of arrival. */
  readonly #entries = new Set<Entry>();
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
    return new Promise((resolve, reject) => {
      if (this.#closed) return reject(shutDown());
      const worker = keeperOf(task);
      // It would end the worker, which other clients share.
      if (worker?.lacksInputOf(task))
        return reject(new Error("A task reads an output that was freed."));
      this.#entries.add({ task, worker, running: false, resolve, reject });
      this.#dispatch();
    });
  }

  forget(keys: KeySet): void {
    const underWay = new Set([...this.#entries].map(({ task }) => task));
    for (const worker of this.#workers) {
      for (const task of worker.tasksOf(keys)) if (!underWay.has(task)) worker.release(task);
      worker.forget(keys);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const entry of this.#entries) this.#fail(entry, shutDown());
    for (const { process } of this.#workers) process.stop("was shut down");
    await Promise.all(this.#workers.map(({ process }) => process.exited));
  }

  #spawn(): Worker {
    return new Worker(this.#options.kind, this.#options.preload);
  }

  /** Gives each free lane the most urgent task that it can run, and among equals the oldest. */
  #dispatch(): void {
    const entries = [...this.#entries].sort((a, b) => a.task.urgency - b.task.urgency);
    const busy = entries.filter(({ running }) => running);
    for (const entry of entries.filter(({ running }) => !running)) {
      const { task, worker } = entry;
      if (task.signal?.aborted) this.#fail(entry, task.signal.reason);
      else if (worker?.process.failure) this.#fail(entry, worker.process.failure);
      else {
        const seat = this.#workers.findIndex(
          (candidate) => (worker ?? candidate) === candidate && this.#admits(candidate, task, busy),
        );
        if (seat < 0) continue;
        // Replaced only when there is work, so a worker that cannot start fails tasks and does not spin.
        if (!this.#workers[seat].process.alive) this.#workers[seat] = this.#spawn();
        busy.push(entry);
        void this.#advance(entry, this.#workers[seat]);
      }
    }
  }

  #admits(worker: Worker, { urgency }: Task, busy: readonly Entry[]): boolean {
    const { lanes, replyLanes, contends } = this.#options.kind;
    const rivals = busy.filter((entry) => entry.worker === worker).map(({ task }) => task.urgency);
    const masks = rivals.filter((rival) => rival !== Urgency.reply);
    if (urgency !== Urgency.reply && masks.length >= lanes - replyLanes) return false;
    return rivals.length < lanes && !(contends && rivals.some((rival) => rival < urgency));
  }

  async #advance(entry: Entry, worker: Worker): Promise<void> {
    Object.assign(entry, { worker, running: true });
    try {
      const outcome = await worker.advance(entry.task);
      // An aborted task ends below, so that what it kept is freed.
      if (outcome && !entry.task.signal?.aborted) {
        this.#entries.delete(entry);
        entry.resolve(outcome);
      }
    } catch (cause) {
      worker.process.stop("failed");
      this.#fail(entry, VeilcastError.from(cause, "engine-failed", "The server's worker failed"));
    }
    entry.running = false;
    this.#dispatch();
  }

  #fail(entry: Entry, error: unknown): void {
    this.#entries.delete(entry);
    entry.worker?.release(entry.task);
    entry.reject(error);
  }
}

export function shutDown(): VeilcastError {
  return new VeilcastError("shutting-down", "The server is shutting down.");
}
