import type { KeySet } from "./engine.ts";
import type { Command } from "./worker-process.ts";

/** What sets one engine's workers apart from another's. */
export interface WorkerKind {
  command: Command;
  /** The tasks that one worker runs at once. */
  lanes: number;
  /** How many of those only a reply may take. */
  replyLanes: number;
  /** Whether those tasks take cores from each other, so that less urgent ones should pause. */
  contends: boolean;
  /** A task runs this long before the pool may put a more urgent one in its place. */
  sliceMs: number;
  /** Whether it can keep a task's outputs in its own memory. A task's must all be in one worker. */
  keeps: boolean;
  /** The key sets that it keeps loaded. */
  keySets: number;
  /** How far a client may get ahead of one whose keys would have to replace a loaded set. */
  headStartMs: number;
  /** The parameters of the `start` call. */
  start: object;
  /** Those of each `key` call. */
  keys(keys: KeySet): Iterable<object>;
  /** The input of a `raise`, in the form that the worker takes. */
  raised?(integers: Uint8Array, limbs: number): Uint8Array;
  /** The output of an `export`, from the form that the worker gives. */
  exported?(output: Uint8Array): Uint8Array;
}
