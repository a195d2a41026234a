import type { ErrorCode } from "../errors.ts";
import type { Backend, Bank, Frame, Info, Job, ProcessedFrame, Progress } from "../types.ts";

/** Frames that travel together: for each moment, a frame of each input. All have one shape. */
export type Batch = Snapshot[][];

export interface Snapshot extends Frame {
  /** Whether it is a decrypted result, which the server may have forged. */
  fedBack: boolean;
}

/** An error as plain data, which can cross to another thread. */
export interface Failure {
  code: ErrorCode;
  message: string;
}

export type SessionEvent =
  | { type: "progress"; progress: Progress }
  | { type: "bank"; bank: Bank }
  | { type: "ciphertext"; message: Uint8Array }
  | { type: "info"; info: Info; batchesInFlight: number }
  | ({ type: "failed" } & Failure);

export interface SessionOptions {
  url: string;
  job: Job;
  backend: Backend;
  /** Whether to report each ciphertext, which costs a copy across threads. */
  echo: boolean;
}

/** A session, in this thread or another. */
export interface SessionHost {
  open(options: SessionOptions, emit: (event: SessionEvent) => void): Promise<void>;
  configure(job: Job): Promise<void>;
  sendKeys(): Promise<void>;
  process(batch: Batch): Promise<ProcessedFrame[]>;
  close(): Promise<void>;
}
