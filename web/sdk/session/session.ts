import { VeilcastError } from "../errors.ts";
import type { Job, ProcessedFrame } from "../types.ts";
import { loadWasm } from "../wasm.ts";
import { Connection } from "./connection.ts";
import type { Batch, SessionEvent, SessionHost, SessionOptions } from "./host.ts";

/** Runs a connection's calls one after another, in the order made. */
export class Session implements SessionHost {
  #queue: Promise<unknown> = Promise.resolve();
  #connection: Promise<Connection> | undefined;

  async open(options: SessionOptions, emit: (event: SessionEvent) => void): Promise<void> {
    this.#connection = loadWasm().then(() => new Connection(options, emit));
    await this.#enqueue(async (connection) => {
      await Promise.all([connection.start(options.backend), connection.link.opened]);
      await connection.configure(options.job);
    });
  }

  async configure(job: Job): Promise<void> {
    await this.#enqueue((connection) => connection.configure(job));
  }

  async sendKeys(): Promise<void> {
    // Wrapped, so that later calls need not wait for it.
    await (await this.#enqueue(async (connection) => ({ sent: connection.sendKeys() }))).sent;
  }

  async process(batch: Batch): Promise<ProcessedFrame[]> {
    return (await this.#enqueue((connection) => connection.send(batch))).results;
  }

  async close(): Promise<void> {
    const connection = await this.#connection?.catch(() => undefined);
    await connection?.close();
  }

  #enqueue<T>(call: (connection: Connection) => Promise<T>): Promise<T> {
    const result = this.#queue.then(async () => {
      const connection = await this.#connection;
      if (!connection) throw new VeilcastError("internal", "The session is not open.");
      return call(connection);
    });
    this.#queue = result.then(
      () => {},
      () => {},
    );
    return result;
  }
}
