import { VeilcastError } from "../errors.ts";
import type { ProcessedFrame } from "../types.ts";
import { loadWasm } from "../wasm.ts";
import { Connection } from "./connection.ts";
import type { Batch, JobOrder, Order, SessionEvent, SessionHost, SessionOptions } from "./host.ts";
import { type Entry, Ledger } from "./ledger.ts";
import { Line } from "./line.ts";
import { Vault } from "./vault.ts";

/** A key and an order, carried over as many connections as it takes. */
export class Session implements SessionHost {
  readonly #ledger = new Ledger();
  #order!: Order;
  #started!: Promise<{ line: Line; ended: Promise<void> }>;

  async open(options: SessionOptions, emit: (event: SessionEvent) => void): Promise<void> {
    this.#order = options.order;
    this.#started = loadWasm().then(() => this.#start(options, emit));
    await this.#use(async (connection) => this.#ledger.restart(connection.recall));
  }

  async configure(order: JobOrder): Promise<void> {
    await this.#use((connection) => this.#configure(connection, order));
  }

  async sendKeys(): Promise<void> {
    for (;;) {
      // Wrapped, so that later calls need not wait for it.
      const { connection, sent } = await this.#use(async (connection) => ({
        connection,
        sent: connection.sendKeys(),
      }));
      try {
        return await sent;
      } catch (error) {
        // Frames can go on without the keys, but not if every new connection asks for room again.
        if (!connection.failed || (error as VeilcastError).code === "busy") throw error;
      }
    }
  }

  process(batch: Batch): Promise<ProcessedFrame[]> {
    return new Promise((resolve, reject) => {
      const entry = { batch, answered: false, resolve, reject };
      this.#use(async (connection, line) => {
        const [order, channels] = [this.#order, batch[0][0]?.channels];
        if (order.type === "job" && channels !== order.channels)
          await this.#configure(connection, { ...order, channels });
        const { results } = await connection.send(batch);
        results.catch(() => {});
        // Until here, a loss runs this call again. From here on, it is the ledger's concern.
        connection.check();
        this.#ledger.entries.push(entry);
        this.#await(entry, results, line);
      }).catch(reject);
    });
  }

  async close(): Promise<void> {
    const started = await this.#started?.catch(() => undefined);
    started?.line.end(new VeilcastError("closed", "The connection is closed."));
    await started?.ended;
  }

  #start(
    options: SessionOptions,
    emit: (event: SessionEvent) => void,
  ): { line: Line; ended: Promise<void> } {
    const { order, key, backend, reconnectMs } = options;
    const isCamera = order.type === "publish" && order.fingerprint !== undefined;
    const vault = isCamera ? undefined : new Vault(key);
    const line: Line = new Line({
      dial: (onFailure) => new Connection(options, vault, emit, onFailure),
      greet: async (connection) => {
        await connection.start(backend);
        await connection.configure(this.#order);
        // Cameras come back in any order, and must each feed the input that they fed before.
        if (isCamera) this.#order = { ...order, input: connection.input };
        for (const entry of [...this.#ledger.entries])
          this.#await(entry, (await connection.send(entry.batch)).results, line);
      },
      canResume: () => this.#ledger.isWhole,
      hasWork: () => this.#ledger.entries.some(({ answered }) => !answered),
      reconnectMs,
      emit,
    });
    const ended = line.ended.then((error) => {
      vault?.wipe();
      this.#ledger.fail(error);
      emit({ type: "failed", code: error.code, message: error.message });
    });
    return { line, ended };
  }

  async #use<T>(call: (connection: Connection, line: Line) => Promise<T>): Promise<T> {
    const { line } = await this.#started;
    return line.use((connection) => call(connection, line));
  }

  async #configure(connection: Connection, order: JobOrder): Promise<void> {
    await connection.configure(order);
    this.#order = order;
    this.#ledger.restart(connection.recall);
  }

  /** Results that fail have ended their connection, and the next one sends the batch again. */
  #await(entry: Entry, results: Promise<ProcessedFrame[]>, line: Line): void {
    results.then(
      (frames) => {
        if (entry.answered) return;
        line.served();
        this.#ledger.answer(entry, frames);
      },
      () => {},
    );
  }
}
