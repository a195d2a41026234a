import { workerHost } from "#platform";
import { endpoint } from "./address.ts";
import { batchesOf, noted, snapshot } from "./batches.ts";
import { VeilcastError } from "./errors.ts";
import { checkShape } from "./protocol/limits.ts";
import type { Batch, SessionEvent, SessionHost } from "./session/host.ts";
import { Session } from "./session/session.ts";
import { Waits } from "./session/waits.ts";
import { mapAhead } from "./stream.ts";
import type {
  Backend,
  ConnectOptions,
  Info,
  Input,
  Job,
  Listeners,
  ProcessedFrame,
  Veil,
} from "./types.ts";

const BACKENDS = ["auto", "wasm", "webgpu", "rtl"];

/** Connects to a server, makes a fresh key, and sends the evaluation keys that the job needs. */
export async function connect(server: string | URL, options: ConnectOptions): Promise<Veil> {
  const { backend = "auto", engine, signal } = options;
  if (!BACKENDS.includes(backend)) {
    throw new VeilcastError("bad-argument", `The backend must be one of ${BACKENDS.join(", ")}.`);
  }
  const [url, job] = [endpoint(server, "stream"), jobOf(options)];
  if (engine !== undefined) url.searchParams.set("engine", engine);
  signal?.throwIfAborted();
  const client = new Client(workerHost() ?? new Session(), options);
  try {
    await client.open(url.href, job, backend);
    return client;
  } catch (error) {
    await client.close();
    throw error;
  }
}

class Client implements Veil {
  info!: Info;
  readonly #host: SessionHost;
  readonly #listeners: Listeners;
  readonly #waits = new Waits();
  readonly #signal: AbortSignal | undefined;
  #batchesInFlight = 1;
  #closing: Promise<void> | undefined;

  constructor(host: SessionHost, options: ConnectOptions) {
    this.#host = host;
    this.#listeners = options;
    this.#signal = options.signal;
    this.#signal?.addEventListener("abort", this.#abort);
  }

  open(url: string, job: Job, backend: Backend): Promise<void> {
    const echo = this.#listeners.onCiphertext !== undefined;
    // A listener that throws must not break the session that called it.
    const emit = (event: SessionEvent): void => queueMicrotask(() => this.#handle(event));
    return this.#waits.on(this.#host.open({ url, job, backend, echo }, emit));
  }

  async process(frame: Input): Promise<ProcessedFrame> {
    return (await this.#send([snapshot(frame)]))[0];
  }

  async *stream(frames: Iterable<Input> | AsyncIterable<Input>): AsyncGenerator<ProcessedFrame> {
    const results = mapAhead(
      batchesOf(frames, () => this.info.batch),
      (batch) => this.#send(batch),
      () => this.#batchesInFlight,
    );
    for await (const batch of results) yield* batch;
  }

  async sendKeys(): Promise<void> {
    await this.#waits.on(this.#host.sendKeys());
  }

  async configure(job: Job): Promise<void> {
    await this.#waits.on(this.#host.configure(jobOf(job)));
  }

  close(): Promise<void> {
    return this.#end(new VeilcastError("closed", "The connection is closed."));
  }

  async #send(batch: Batch): Promise<ProcessedFrame[]> {
    return noted(await this.#waits.on(this.#host.process(batch)));
  }

  readonly #abort = (): void => void this.#end(this.#signal?.reason);

  #end(reason: unknown): Promise<void> {
    this.#waits.fail(reason);
    this.#signal?.removeEventListener("abort", this.#abort);
    this.#closing ??= this.#host.close();
    return this.#closing;
  }

  #handle(event: SessionEvent): void {
    if (this.#waits.failed) return;
    const { onProgress, onBank, onCiphertext, onError } = this.#listeners;
    if (event.type === "progress") onProgress?.(event.progress);
    else if (event.type === "bank") onBank?.(event.bank);
    else if (event.type === "ciphertext") onCiphertext?.(event.message);
    else if (event.type === "info")
      [this.info, this.#batchesInFlight] = [event.info, event.batchesInFlight];
    else {
      const error = new VeilcastError(event.code, event.message);
      void this.#end(error);
      onError?.(error);
    }
  }
}

/** The job alone, since options also hold functions, which cannot go to a worker. */
function jobOf({
  pipeline,
  width,
  height,
  channels = 1,
  lane,
  batch,
  range,
  clientAided,
  publicKey,
}: Job): Job {
  if (typeof pipeline !== "string") {
    throw new VeilcastError("bad-argument", "The pipeline must be given by name.");
  }
  if (batch !== undefined && !(Number.isSafeInteger(batch) && batch > 0)) {
    throw new VeilcastError("bad-argument", "The batch must be a positive whole number.");
  }
  checkShape({ width, height, channels });
  return {
    pipeline,
    width,
    height,
    channels,
    lane,
    batch,
    range: range && [range[0], range[1]],
    clientAided: clientAided === true || undefined,
    publicKey: publicKey === true || undefined,
  };
}
