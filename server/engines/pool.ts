import { VeilcastError } from "../../web/sdk/errors.ts";
import type { Program } from "../planner/program.ts";
import type { Scheme } from "../scheme.ts";
import type { Engine, KeySet, Outcome, Task } from "./engine.ts";
import { Worker } from "./worker.ts";
import type { Command } from "./worker-process.ts";

export interface PoolOptions {
  name: string;
  scheme: Scheme;
  workers: number;
  command: Command;
  /** A program to load at the start, so that no client waits for it. */
  preload?: Program;
}

interface Entry {
  task: Task;
  /** A task that has begun stays with the worker that holds its registers. */
  worker?: Worker;
  resolve(outcome: Outcome): void;
  reject(error: unknown): void;
}

/** An engine of worker processes. Tasks run in short slices, so a reply never waits for a mask. */
export class WorkerPool implements Engine {
  readonly name: string;
  readonly concurrency: number;
  readonly #options: PoolOptions;
  readonly #workers: Worker[];
  readonly #loops: Promise<void>[];
  /** In order of arrival. */
  readonly #entries = new Set<Entry>();
  readonly #sleepers: (() => void)[] = [];
  #closed = false;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.name = options.name;
    this.concurrency = options.workers;
    this.#workers = Array.from({ length: options.workers }, () => this.#spawn());
    this.#loops = this.#workers.map((_, seat) => this.#serve(seat));
  }

  get pids(): number[] {
    return this.#workers.flatMap(({ process }) =>
      process.alive && process.pid ? [process.pid] : [],
    );
  }

  run(task: Task): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      if (this.#closed) return reject(shutDown());
      this.#entries.add({ task, resolve, reject });
      this.#wake();
    });
  }

  forget(keys: KeySet): void {
    for (const worker of this.#workers) if (worker.process.alive) worker.release(keys);
    this.#wake();
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const entry of this.#entries) this.#fail(entry, shutDown());
    for (const { process } of this.#workers) process.stop("was shut down");
    this.#wake();
    await Promise.all([...this.#loops, ...this.#workers.map(({ process }) => process.exited)]);
  }

  #spawn(): Worker {
    return new Worker(this.#options.command, this.#options.scheme, this.#options.preload);
  }

  async #serve(seat: number): Promise<void> {
    const { preload } = this.#options;
    if (preload) await this.#attempt(this.#workers[seat], (worker) => worker.load(preload));
    while (!this.#closed) {
      const worker = this.#workers[seat];
      const entry = this.#next(worker);
      if (worker.process.alive && worker.hasLitter)
        await this.#attempt(worker, () => worker.sweep());
      else if (!entry) await new Promise<void>((resolve) => this.#sleepers.push(resolve));
      // Replaced only when there is work, so a worker that cannot start fails tasks and does not spin.
      else if (!worker.process.alive && !entry.worker) this.#workers[seat] = this.#spawn();
      else await this.#attempt(worker, () => this.#advance(worker, entry));
    }
  }

  /** The most urgent task that this worker can run, and among equals the oldest. */
  #next(worker: Worker): Entry | undefined {
    let best: Entry | undefined;
    for (const entry of this.#entries) {
      if (entry.worker && entry.worker !== worker) continue;
      if (entry.task.signal?.aborted) this.#fail(entry, entry.task.signal.reason);
      else if (!best || entry.task.urgency < best.task.urgency) best = entry;
    }
    return best;
  }

  async #advance(worker: Worker, entry: Entry): Promise<void> {
    entry.worker = worker;
    const outcome = await worker.advance(entry.task);
    if (!outcome) return;
    this.#entries.delete(entry);
    worker.release(entry.task);
    entry.resolve(outcome);
  }

  /** After a failure nothing is known of the worker's state, so it and its tasks are ended. */
  async #attempt(worker: Worker, action: (worker: Worker) => Promise<unknown>): Promise<void> {
    try {
      await action(worker);
    } catch (cause) {
      worker.process.stop("failed");
      const error = VeilcastError.from(cause, "engine-failed", "The server's worker failed");
      for (const entry of this.#entries) if (entry.worker === worker) this.#fail(entry, error);
    }
  }

  #fail(entry: Entry, error: unknown): void {
    this.#entries.delete(entry);
    entry.worker?.release(entry.task);
    entry.reject(error);
  }

  #wake(): void {
    for (const wake of this.#sleepers.splice(0)) wake();
  }
}

function shutDown(): VeilcastError {
  return new VeilcastError("closed", "The server is shutting down.");
}
