import type { SecretKey } from "./core.ts";
import type { VeilcastError } from "./errors.ts";
import type { Live, Picture } from "./sources/index.ts";

/** An image: rows from the top, channels interleaved. */
export interface Frame {
  width: number;
  height: number;
  /** 1 for grey, 3 for colour; up to 4, each processed alike. */
  channels: number;
  /** Bytes, or floats within the job's `range`. */
  data: Uint8Array | Uint8ClampedArray | Float32Array | Float64Array;
}

/**
 * A frame, or one for each input of a pipeline that has several. They must have one shape.
 * A browser's picture is scaled and cropped to the job's.
 */
export type Input = Frame | Picture | readonly (Frame | Picture)[];
/** A live source gives its newest frame whenever there is room for one. */
export type Inputs = Iterable<Input> | AsyncIterable<Input> | Live;

/** A decrypted result, with what it cost. Numbers come as one row of one channel. */
export interface ProcessedFrame extends Frame {
  /** Rounded, and clamped to 0..255. */
  data: Uint8Array<ArrayBuffer>;
  /** Neither rounded nor clamped. It is there unless the result's form is `bytes`. */
  values?: Float64Array<ArrayBuffer>;
  stats: FrameStats;
}

/**
 * The cost of one frame. Bytes count whole messages; times are summed over its ciphertexts.
 * Frames that travel together share their costs evenly.
 */
export interface FrameStats {
  /** Samples sent in: width × height × channels, for each input. */
  pixels: number;
  ciphertexts: number;
  bytesUp: number;
  bytesDown: number;
  encryptMs: number;
  decryptMs: number;
  /** The accelerator's clock cycles, on the `rtl` backend alone. Loading keys is not counted. */
  encryptCycles?: number;
  decryptCycles?: number;
  /** The server's time on the masks that this frame used, even if it made them ahead. */
  prepareMs: number;
  /** The server's time from pixels in to reply out. */
  finishMs: number;
}

/** `live` runs linear pipelines at camera speed, with no keys. `boot` runs anything. */
export type Lane = "boot" | "live";
/**
 * What encrypts and decrypts. `auto` moves large batches to a GPU once it has timed that as quicker.
 * `rtl` simulates the hardware accelerator, cycle by cycle.
 */
export type Backend = "auto" | "wasm" | "webgpu" | "rtl";

/** What to run, and on what. */
export interface Job {
  pipeline: string;
  width: number;
  height: number;
  /** The channels to plan for at the start; later frames may differ. Default 1. */
  channels?: number;
  /** Default: `live` if the pipeline can run on it. */
  lane?: Lane;
  /**
   * The most frames that `stream` may gather to share ciphertexts. They wait for each other, so
   * this suits files and not cameras. Default 1.
   */
  batch?: number;
  /** The least and greatest value in frames of floats. The pipeline's range must cover it. */
  range?: readonly [number, number];
  /** Encrypts frames with the public key alone, as a camera that holds no secret would. */
  publicKey?: boolean;
  /** Whether the server may hand back intermediate results for this client to work on. */
  clientAided?: boolean;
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
  /** Called before each try to get a lost connection back, and with nothing once it is back. */
  onReconnect?: (retry: { attempt: number; error: VeilcastError } | undefined) => void;
  /** Called once if the connection fails for good, whether or not a call is waiting on it. */
  onError?: (error: VeilcastError) => void;
}

export interface Abortable {
  /** Aborting rejects the wait with the signal's reason. Given at the start, it also closes. */
  signal?: AbortSignal;
}

export interface Reach extends Abortable {
  /** For a server that asks for one. */
  token?: string;
}

export interface ConnectOptions extends Job, Listeners, Reach {
  /** A key that lasts, whose evaluation keys the server then keeps. Default: a new one, wiped at the close. */
  key?: SecretKey;
  backend?: Backend;
  /** What the server runs the boot lane on: a name from `listEngines`. Default: the server's choice. */
  engine?: string;
  /** How long to try to get a lost connection back. Default: a minute; for streams, for ever. */
  reconnectMs?: number;
}

/** How the current job runs. */
export interface Info {
  pipeline: string;
  preset: string;
  lane: Lane;
  /** `wasm` on the live lane. */
  engine: string;
  /** What does a full batch now. It changes if `auto` takes up a GPU, or if the GPU is lost. */
  backend: Exclude<Backend, "auto">;
  /** The frames that the pipeline takes at once. */
  inputs: number;
  /** The frames that `stream` gathers, and the ciphertexts that carry them up. */
  batch: number;
  ciphertexts: number;
  result: { form: "bytes" | "reals" | "numbers"; width: number; height: number; channels: number };
  /** The server's word for the largest error of a result before rounding. */
  errorBound: number;
  /** Bytes of evaluation keys sent on this connection. */
  keyBytes: number;
}

export interface Veil {
  readonly info: Info;
  /** Encrypts a frame, has the server process it, and decrypts the result. */
  process(frame: Input, options?: Abortable): Promise<ProcessedFrame>;
  /** Processes every frame in order, with a few in flight to keep the server busy. */
  stream(frames: Inputs, options?: Abortable): AsyncGenerator<ProcessedFrame>;
  /**
   * Changes the pipeline or the frame size, after the frames in flight. Keys are kept,
   * and earlier frames are forgotten.
   */
  configure(job: Job, options?: Abortable): Promise<void>;
  /** Sends the boot lane's keys behind the frames, so that a later job need not wait for them. */
  sendKeys(options?: Abortable): Promise<void>;
  close(): Promise<void>;
}

/** A pipeline that a server offers. */
export interface PipelineInfo {
  name: string;
  description: string;
  /** The frames that it takes at once. */
  inputs: number;
  /** The real numbers that it takes, unless it takes bytes. */
  range?: readonly [number, number];
  preset: string;
  /** The text of its definition, unless the operator hides it. */
  source?: string;
}

/** An engine that a server offers. */
export interface EngineInfo {
  name: string;
  /** What it computes with on the server's machine. */
  description: string;
  /** Whether a connection that names none gets it. */
  isDefault: boolean;
}

export interface GpuInfo {
  name: string;
  /** Whether a CPU stands in for the GPU. */
  software: boolean;
}
