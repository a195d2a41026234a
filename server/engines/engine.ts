import type { BaseLogger } from "pino";
import type { Program } from "../planner/program.ts";

/** A client's evaluation keys: every piece as it arrived, already checked. */
export interface KeySet {
  readonly pieces: readonly Uint8Array[];
}

export type Log = Pick<BaseLogger, "info" | "warn">;

/** The order in which waiting work is done. */
export const Urgency = { reply: 0, awaitedMask: 1, maskAhead: 2 } as const;
export type Urgency = (typeof Urgency)[keyof typeof Urgency];

export interface Task {
  program: Program;
  keys: KeySet;
  inputs: Uint8Array[];
  /** Lets the engine keep stored outputs in its own memory, until `Outcome.kept` frees them. */
  keep?: boolean;
  /** It may rise while the task waits or runs: see `Engine.hurry`. */
  urgency: Urgency;
  signal?: AbortSignal;
  /** Gets the share of the program that is done. */
  onProgress?: (done: number) => void;
}

export interface Outcome {
  outputs: Uint8Array[];
  /** The time spent computing, without waits. */
  ms: number;
  /** Where that time went, if the engine can tell. */
  profile?: { part: string; steps: number; ms: number }[];
  /**
   * Present if the outputs only stand for what the engine kept. They serve as its inputs, even once
   * lost: it then makes them again.
   */
  kept?: { isLost(): boolean; free(): void };
}

/** Runs programs. It knows nothing of pipelines or bootstrapping. */
export interface Engine {
  readonly name: string;
  /** How many tasks run at once. */
  readonly concurrency: number;
  run(task: Task): Promise<Outcome>;
  /** Says that a task has become more urgent, to an engine that would not see it. */
  hurry?(task: Task): void;
  /** Lets go of keys that no task will use again, and of all that was kept under them. */
  forget(keys: KeySet): void;
  close(): Promise<void>;
}
