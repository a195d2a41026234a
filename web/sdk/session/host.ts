import type { ErrorCode } from "../errors.ts";
import type { Shape } from "../protocol/limits.ts";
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
  /** The server has taken a viewer or a camera in, and waits for the other. */
  | { type: "waiting" }
  | ({ type: "retrying"; attempt: number } & Failure)
  | { type: "reconnected" }
  | ({ type: "failed" } & Failure);

/** Frames go up, and their results come down. */
export interface JobOrder extends Job {
  type: "job";
}

/** Only results come down. Its batches are one moment with no frames. */
export interface WatchOrder extends Pick<Job, "pipeline" | "lane"> {
  type: "watch";
  stream: string;
  /** Whether the publishers hold the public key, or else the secret one. */
  publicKey: boolean;
  /** What stands for a publisher whose frame is late: its last one, or zeros. */
  late: "hold" | "blank";
  /** A publisher to leave out. */
  except?: string;
}

/** Only frames go up. Its results are empty. */
export interface PublishOrder extends Shape, Pick<Job, "range"> {
  type: "publish";
  grant: string;
  /** Its own name, by which it gets its place back. */
  publisher: string;
  input?: number;
  /** Of the public key to encrypt with. With none, the session's secret key encrypts. */
  fingerprint?: string;
}

export type Order = JobOrder | WatchOrder | PublishOrder;

export interface SessionOptions {
  url: string;
  token?: string;
  /** A stored secret key, which the session wipes. */
  key?: Uint8Array;
  order: Order;
  backend: Backend;
  reconnectMs: number;
  /** Whether to report each ciphertext, which costs a copy across threads. */
  echo: boolean;
}

/** A session, in this thread or another. */
export interface SessionHost {
  open(options: SessionOptions, emit: (event: SessionEvent) => void): Promise<void>;
  configure(order: JobOrder): Promise<void>;
  sendKeys(): Promise<void>;
  process(batch: Batch): Promise<ProcessedFrame[]>;
  close(): Promise<void>;
}
