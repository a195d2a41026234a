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
const BACKOFF_MS = { least: 100, most: 4000 };
/** A job that brings its server down must not do so for ever. */
const FRUITLESS_LOSSES = 8;

export interface LineOptions {
  dial(onFailure: (error: VeilcastError) => void): Connection;
  /** Brings a new connection to where the last one stood. */
  greet(connection: Connection): Promise<void>;
  /** Whether that can be done at all. */
  canResume(): boolean;
  /** Whether an answer is awaited. */
  hasWork(): boolean;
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
  #lastLoss: VeilcastError | undefined;

  constructor(options: LineOptions) {
    this.#options = options;
    const { signal } = this.#ending;
    this.ended = new Promise((resolve) => signal.addEventListener("abort", resolve)).then(
      async () => {
        await this.#latest?.close(signal.reason);
        return signal.reason;
      },
    );
    this.#current = this.#connect();
  }

  /** Runs a call, and runs it again if its connection is lost meanwhile. */
  use<T>(call: (connection: Connection) => Promise<T>): Promise<T> {
    const result = this.#queue.then(async () => {
      for (;;) {
        this.#ending.signal.throwIfAborted();
        this.#current ??= this.#connect();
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

  async #connect(): Promise<Connection> {
    const { reconnectMs, emit } = this.#options;
    const loss = this.#lastLoss;
    let [tries, deadline] = [0, performance.now() + reconnectMs];
    const announce = ({ code, message }: VeilcastError): void =>
      emit({ type: "retrying", attempt: ++tries, code, message });
    const shouldRetry = (error: VeilcastError): boolean => {
      if (error.code === "unreachable" || error.code === "busy") {
        // A server that was never there is more likely a wrong address than a passing fault.
        if ((!loss && tries === 0) || performance.now() >= deadline) return false;
      } else {
        // It got somewhere, and that may have taken long: keys resume where they broke off.
        if (!this.#bears(error)) return false;
        deadline = performance.now() + reconnectMs;
      }
      announce(error);
      return true;
    };
    try {
      if (loss && loss.code !== "idle") announce(loss);
      // A server that accepts and drops must not make this spin.
      const pause = BACKOFF_MS.least * Math.min(FRUITLESS_LOSSES, this.#losses - 1);
      if (pause > 0) await new Promise((resolve) => setTimeout(resolve, pause));
      const connection = await retry(() => this.#attempt(), {
        retries: Number.POSITIVE_INFINITY,
        minTimeout: BACKOFF_MS.least,
        maxTimeout: BACKOFF_MS.most,
        randomize: true,
        signal: this.#ending.signal,
        shouldRetry: ({ error }) => shouldRetry(error as VeilcastError),
      });
      if (tries > 0) emit({ type: "reconnected" });
      return connection;
    } catch (error) {
      this.end(VeilcastError.from(error, "internal", "The connection failed"));
      throw this.#ending.signal.reason;
    }
  }

  async #attempt(): Promise<Connection> {
    // Only once the last connection's answers are all in is it known what can be made again.
    await this.#latest?.close();
    if (this.#lastLoss && !this.#options.canResume()) this.end(this.#lastLoss);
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
    [this.#current, this.#lastLoss] = [undefined, error];
    if (!this.#bears(error)) this.end(error);
    // A connection that had nothing to do comes back when it has.
    else if (error.code !== "idle" || this.#options.hasWork())
      this.use(async () => {}).catch(() => {});
  }

  /** Counts a loss, and says whether to go on after it. */
  #bears({ code }: VeilcastError): boolean {
    const { reconnectMs } = this.#options;
    if (code !== "idle") this.#losses++;
    const isWorn = this.#losses > FRUITLESS_LOSSES && Number.isFinite(reconnectMs);
    return reconnectMs > 0 && !isWorn && PASSING.includes(code);
  }
}
