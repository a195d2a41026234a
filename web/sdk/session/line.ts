import retry from "p-retry";
import { type ErrorCode, VeilcastError } from "../errors.ts";
import type { Connection } from "./connection.ts";
import type { SessionEvent } from "./host.ts";

/** The failures that another connection may not meet. */
const PASSING: readonly ErrorCode[] = [
  "connection-lost",
  "unreachable",
  "busy",
  "shutting-down",
  "stream-paused",
  "idle",
];
const BACKOFF = { minTimeout: 100, maxTimeout: 4000, randomize: true };
/** A job that brings its server down must not do so for ever. */
const FRUITLESS_LOSSES = 8;

export interface LineOptions {
  dial(onFailure: (error: VeilcastError) => void): Connection;
  /** Brings a new connection to where the last one stood. */
  greet(connection: Connection): Promise<void>;
  /** Whether that can be done at all. */
  canResume(): boolean;
  reconnectMs: number;
  emit(event: SessionEvent): void;
}

/** One connection after another, on which calls run in the order made. */
export class Line {
  /** Resolves with the failure that ends the line, once its connections' secrets are wiped. */
  readonly ended: Promise<VeilcastError>;
  readonly #options: LineOptions;
  readonly #ending = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #current: Promise<Connection> | undefined;
  #latest: Connection | undefined;
  #losses = 0;

  constructor(options: LineOptions) {
    this.#options = options;
    const { signal } = this.#ending;
    this.ended = new Promise((resolve) => signal.addEventListener("abort", resolve)).then(
      async () => {
        await this.#latest?.close(signal.reason);
        return signal.reason;
      },
    );
    this.#current = this.#connect(true);
  }

  /** Runs a call, and runs it again if its connection is lost meanwhile. */
  use<T>(call: (connection: Connection) => Promise<T>): Promise<T> {
    const result = this.#queue.then(async () => {
      for (;;) {
        this.#ending.signal.throwIfAborted();
        this.#current ??= this.#connect(false);
        const connection = await this.#current;
        try {
          return await call(connection);
        } catch (error) {
          if (!connection.failed) throw error;
        }
      }
    });
    this.#queue = result.then(
      () => {},
      () => {},
    );
    return result;
  }

  /** Notes that the line has been of use since its last loss. */
  served(): void {
    this.#losses = 0;
  }

  end(error: VeilcastError): void {
    this.#ending.abort(error);
  }

  async #connect(isFirst: boolean): Promise<Connection> {
    const { reconnectMs, emit } = this.#options;
    let announced = !isFirst;
    try {
      const connection = await retry(() => this.#attempt(), {
        ...BACKOFF,
        retries: Number.POSITIVE_INFINITY,
        maxRetryTime: reconnectMs,
        signal: this.#ending.signal,
        shouldRetry({ error, attemptNumber }) {
          const { code, message } = error as VeilcastError;
          // A server that was never there is more likely a wrong address than a passing fault.
          const neverThere = !announced && (code === "unreachable" || code === "busy");
          if (neverThere || !PASSING.includes(code)) return false;
          announced = true;
          emit({ type: "retrying", attempt: attemptNumber + Number(!isFirst), code, message });
          return true;
        },
      });
      if (announced) emit({ type: "reconnected" });
      return connection;
    } catch (error) {
      this.end(VeilcastError.from(error, "internal", "The connection failed"));
      throw this.#ending.signal.reason;
    }
  }

  async #attempt(): Promise<Connection> {
    await this.#latest?.close();
    this.#ending.signal.throwIfAborted();
    let isUp = false;
    const connection = this.#options.dial((error) => isUp && this.#lost(error));
    this.#latest = connection;
    await this.#options.greet(connection);
    connection.check();
    isUp = true;
    return connection;
  }

  #lost(error: VeilcastError): void {
    const { reconnectMs, canResume, emit } = this.#options;
    const { code, message } = error;
    const worn = ++this.#losses > FRUITLESS_LOSSES && Number.isFinite(reconnectMs);
    this.#current = undefined;
    if (reconnectMs === 0 || worn || !PASSING.includes(code) || !canResume()) this.end(error);
    // A connection that had nothing to do comes back when it has.
    else if (code !== "idle") {
      emit({ type: "retrying", attempt: 1, code, message });
      this.use(async () => {}).catch(() => {});
    }
  }
}
