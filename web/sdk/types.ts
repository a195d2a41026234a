/** An 8-bit image: rows from the top, channels interleaved. */
export interface Frame {
  width: number;
  height: number;
  /** 1 for grey, 3 for colour; up to 4, each processed alike. */
  channels: number;
  data: Uint8Array | Uint8ClampedArray;
}

/** A decrypted frame, with what it cost. */
export interface ProcessedFrame extends Frame {
  data: Uint8Array<ArrayBuffer>;
  stats: FrameStats;
}

/** The cost of one frame. Bytes count whole messages; times are summed over its ciphertexts. */
export interface FrameStats {
  /** Samples sent in: width × height × channels. */
  pixels: number;
  ciphertexts: number;
  bytesUp: number;
  bytesDown: number;
  encryptMs: number;
  decryptMs: number;
  /** The server's time on the masks that this frame used, even if it made them ahead. */
  prepareMs: number;
  /** The server's time from pixels in to reply out. */
  finishMs: number;
}

export type Lane = "boot";
export type Backend = "auto" | "wasm";

/** What to run, and on what. */
export interface Job {
  pipeline: string;
  width: number;
  height: number;
  /** The channels to plan for at the start; later frames may differ. Default 1. */
  channels?: number;
  /** Default: the server picks. */
  lane?: Lane;
}

/** How far a wait has come. `done` rises to `total`. */
export interface Progress {
  /**
   * `keygen` and `upload` count bytes of evaluation keys, and overlap. `frame` counts the
   * ciphertexts of the oldest unanswered frame, in fractions.
   */
  stage: "keygen" | "upload" | "frame";
  done: number;
  total: number;
}

/** The masks that the server holds ready for this connection's coming ciphertexts. */
export interface Bank {
  ready: number;
  capacity: number;
}

export interface Listeners {
  onProgress?: (progress: Progress) => void;
  onBank?: (bank: Bank) => void;
  /** Gets each frame's ciphertexts, byte for byte as the server receives them. */
  onCiphertext?: (message: Uint8Array) => void;
  /** Called once if the connection fails, whether or not a call is waiting on it. */
  onError?: (error: Error) => void;
}

export interface ConnectOptions extends Job, Listeners {
  backend?: Backend;
  /** Aborting closes the connection, and rejects whatever waits on it. */
  signal?: AbortSignal;
}

/** How the current job runs. */
export interface Info {
  pipeline: string;
  lane: Lane;
  engine: string;
  backend: Exclude<Backend, "auto">;
  /** Ciphertexts for each frame. */
  ciphertexts: number;
  /** Bytes of evaluation keys sent on this connection. */
  keyBytes: number;
}

export interface Veil {
  readonly info: Info;
  /** Encrypts a frame, has the server process it, and decrypts the result. */
  process(frame: Frame): Promise<ProcessedFrame>;
  /** Processes every frame in order, with a few in flight to keep the server busy. */
  stream(frames: Iterable<Frame> | AsyncIterable<Frame>): AsyncGenerator<ProcessedFrame>;
  /** Changes the pipeline or the frame size, after the frames in flight. Keys are kept. */
  configure(job: Job): Promise<void>;
  close(): Promise<void>;
}

/** A pipeline that a server offers. */
export interface PipelineInfo {
  name: string;
  description: string;
}
