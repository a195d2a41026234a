import type { Task, Urgency } from "../engine.ts";

/** A task, from its arrival to its end. Whatever may concern it rings its bell. */
export class Ticket {
  readonly task: Task;
  /** The urgency under which it is on the queue, while it is. */
  filed: Urgency | undefined;
  readonly #ending = new AbortController();
  #rung = false;
  #wake = (): void => {};

  constructor(task: Task) {
    this.task = task;
  }

  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  ring(): void {
    this.#rung = true;
    this.#wake();
  }

  end(reason: unknown): void {
    this.#ending.abort(reason);
    this.ring();
  }

  /** Waits for a ring since the last call, and throws if the ticket has ended. */
  async bell(): Promise<void> {
    if (!this.#rung && !this.signal.aborted) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    this.#rung = false;
    this.signal.throwIfAborted();
  }
}
