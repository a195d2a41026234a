import { workerHost } from "#platform";
import { endpoint } from "./address.ts";
import { noted } from "./batches.ts";
import { SecretKey } from "./core.ts";
import { VeilcastError } from "./errors.ts";
import type { Batch, Order, SessionEvent, SessionHost } from "./session/host.ts";
import { Session } from "./session/session.ts";
import { Waits } from "./session/waits.ts";
import { mapAhead } from "./stream.ts";
import type { Abortable, ConnectOptions, Info, Job, ProcessedFrame } from "./types.ts";

const BACKENDS = ["auto", "wasm", "webgpu", "rtl"];

export type ClientOptions = Omit<ConnectOptions, keyof Job>;

/** The caller's end of a session: its waits, listeners and signal. */
export class Client {
  info: Info | undefined;
  /** Resolves when frames can go. */
  readonly ready: Promise<void>;
  /** Resolves as soon as the server has taken the order in, even if it must wait to start it. */
  readonly admitted: Promise<void>;
  readonly #host: SessionHost;
  readonly #options: ClientOptions;
  readonly #waits = new Waits();
  #admit = (): void => {};
  #batchesInFlight = 1;
  #closing: Promise<void> | undefined;

  constructor(
    server: string | URL,
    order: Order,
    options: ClientOptions & { reconnectMs: number },
  ) {
    const { backend = "auto", engine, key, token, reconnectMs, signal } = options;
    const needs = {
      [`The backend must be one of ${BACKENDS.join(", ")}.`]: BACKENDS.includes(backend),
      "The key must be a SecretKey.": key === undefined || key instanceof SecretKey,
      "The token must be text.": token === undefined || typeof token === "string",
      "reconnectMs must be zero or more.": typeof reconnectMs === "number" && reconnectMs >= 0,
    };
    for (const [need, met] of Object.entries(needs))
      if (!met) throw new VeilcastError("bad-argument", need);
    const url = endpoint(server, "stream");
    if (engine !== undefined) url.searchParams.set("engine", engine);
    signal?.throwIfAborted();

    this.#host = workerHost() ?? new Session();
    this.#options = options;
    signal?.addEventListener("abort", this.#abort);
    const [stored, echo] = [key?.toBytes(), options.onCiphertext !== undefined];
    const opened = this.#host.open(
      { url: url.href, token, key: stored, order, backend, reconnectMs, echo },
      // A listener that throws must not break the session that called it.
      (event) => queueMicrotask(() => this.#handle(event)),
    );
    this.ready = this.#waits.on(opened).catch(async (error) => {
      await this.#end(error);
      throw error;
    });
    this.admitted = Promise.race([this.ready, new Promise<void>((admit) => (this.#admit = admit))]);
    this.admitted.catch(() => {});
  }

  /** Aborting gives up the wait, and leaves the connection as it is. */
  async call<T>(call: (host: SessionHost) => Promise<T>, { signal }: Abortable = {}): Promise<T> {
    signal?.throwIfAborted();
    this.#waits.check();
    return this.#waits.on(call(this.#host), signal);
  }

  async send(batch: Batch, options?: Abortable): Promise<ProcessedFrame[]> {
    return noted(await this.call((host) => host.process(batch), options));
  }

  /** Every batch's results in order, with a few in flight. Their source hears when to let go. */
  async *sendAll(
    batches: (left: AbortSignal) => Iterable<Batch> | AsyncIterable<Batch>,
    { signal }: Abortable = {},
  ): AsyncGenerator<ProcessedFrame> {
    signal?.throwIfAborted();
    const left = new AbortController();
    const results = mapAhead(
      batches(left.signal),
      (batch) => this.send(batch),
      () => this.#batchesInFlight,
      // A live source may be waiting for a frame that never comes.
      (wait) => this.#waits.on(wait, signal),
    );
    try {
      for await (const batch of results) {
        for (const result of batch) {
          signal?.throwIfAborted();
          yield result;
        }
      }
    } finally {
      left.abort();
    }
  }

  close(): Promise<void> {
    return this.#end(new VeilcastError("closed", "The connection is closed."));
  }

  readonly #abort = (): void => void this.#end(this.#options.signal?.reason);

  #end(reason: unknown): Promise<void> {
    this.#waits.fail(reason);
    this.#options.signal?.removeEventListener("abort", this.#abort);
    this.#closing ??= this.#host.close();
    return this.#closing;
  }

  #handle(event: SessionEvent): void {
    if (this.#waits.failed) return;
    const { onProgress, onBank, onCiphertext, onReconnect, onError } = this.#options;
    if (event.type === "progress") onProgress?.(event.progress);
    else if (event.type === "bank") onBank?.(event.bank);
    else if (event.type === "ciphertext") onCiphertext?.(event.message);
    else if (event.type === "info")
      [this.info, this.#batchesInFlight] = [event.info, event.batchesInFlight];
    else if (event.type === "waiting") this.#admit();
    else if (event.type === "reconnected") onReconnect?.(undefined);
    else if (event.type === "retrying")
      onReconnect?.({
        attempt: event.attempt,
        error: new VeilcastError(event.code, event.message),
      });
    else {
      const error = new VeilcastError(event.code, event.message);
      void this.#end(error);
      if (error.code !== "ended") onError?.(error);
    }
  }
}
