import type { ProcessedFrame } from "../types.ts";
import type { Batch } from "./host.ts";

/** The most samples of answered frames to hold for another connection's sake. */
const MAX_RECALLED_SAMPLES = 2 ** 28;

export interface Entry {
  batch: Batch;
  answered: boolean;
  resolve(results: ProcessedFrame[]): void;
  reject(error: unknown): void;
}

/** What a new connection must be sent: the unanswered batches, after the frames that they read. */
export class Ledger {
  readonly entries: Entry[] = [];
  /** How many earlier frames a result depends on. */
  #recall = 0;
  /** Whether a frame has gone that later results depend on. */
  #hasGap = false;

  get isWhole(): boolean {
    return !this.#hasGap;
  }

  /** Starts a job, all of whose earlier batches are answered. */
  restart(recall = Number.POSITIVE_INFINITY): void {
    [this.entries.length, this.#recall, this.#hasGap] = [0, recall, false];
  }

  answer(entry: Entry, results: ProcessedFrame[]): void {
    entry.resolve(results);
    // The promise would keep the results.
    Object.assign(entry, { answered: true, resolve() {}, reject() {} });
    const waiting = this.entries.findIndex(({ answered }) => !answered);
    const answered = this.entries.slice(0, waiting < 0 ? undefined : waiting);
    const samples = entry.batch[0].reduce((sum, { data }) => sum + data.length, 0);
    const canHold = this.#recall * samples <= MAX_RECALLED_SAMPLES;
    let frames = answered.reduce((sum, { batch }) => sum + batch.length, 0);
    for (const { batch } of answered) {
      frames -= batch.length;
      if (canHold && frames < this.#recall) break;
      this.entries.shift();
      this.#hasGap ||= !canHold;
    }
  }

  fail(error: unknown): void {
    for (const { reject } of this.entries.splice(0)) reject(error);
  }
}
