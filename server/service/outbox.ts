import { encodeControl, type ServerControl } from "../../web/sdk/protocol/control.ts";

/** The way back to a client. */
export interface Outlet {
  /** Resolves once the message has left. */
  send(message: Uint8Array): Promise<void>;
  /** Sends a message that can be dropped if the client is not keeping up. */
  notify(message: Uint8Array): void;
  fail(error: unknown): void;
  /** Aborts when the connection ends, with a `VeilcastError` that says how. */
  signal: AbortSignal;
}

/** Keeps a connection's answers in order, however the work behind them finishes. */
export class Outbox {
  readonly #outlet: Outlet;
  readonly #counts = { replies: 0n, ciphertexts: 0, batches: 0 };
  /** Resolves when the last answer has been handed to the socket. */
  #queue: Promise<unknown> = Promise.resolve();
  #owed = 0;

  constructor(outlet: Outlet) {
    this.#outlet = outlet;
  }

  /** Whether an answer is still being worked on. */
  get owes(): boolean {
    return this.#owed > 0;
  }

  /** Resolves once the answer has left, after all that were posted before it. */
  post(answer: Promise<Uint8Array>): Promise<void> {
    this.#owed++;
    const handed = Promise.all([answer, this.#queue]).then(([message]) => {
      this.#owed--;
      return { left: this.#outlet.send(message) };
    });
    this.#queue = handed;
    const left = handed.then(({ left }) => left);
    left.catch((error: unknown) => this.fail(error));
    return left;
  }

  say(control: ServerControl): Promise<void> {
    return this.post(Promise.resolve(encodeControl(control)));
  }

  reply(make: (counter: bigint) => Promise<Uint8Array>): Promise<void> {
    return this.post(make(this.#counts.replies++));
  }

  /** Sends at once what the client waits for before it sends more. */
  credit(control: ServerControl): Promise<void> {
    return this.#outlet.send(encodeControl(control));
  }

  took(): void {
    void this.credit({ type: "taken", ciphertexts: ++this.#counts.ciphertexts });
  }

  notify(control: ServerControl): void {
    this.#outlet.notify(encodeControl(control));
  }

  /** Reports the next batch's progress. Each task asks for a listener with its share of the effort. */
  meter(totalEffort: () => number): (effort: number) => (done: number) => void {
    const batch = this.#counts.batches++;
    let [spent, total] = [0, 0];
    return (effort) => {
      total ||= totalEffort();
      let before = 0;
      return (done) => {
        spent += effort * (done - before);
        before = done;
        this.notify({ type: "progress", batch, done: spent / total });
      };
    };
  }

  /** Resolves when every answer so far is on its way. */
  async drained(): Promise<void> {
    await this.#queue;
  }

  fail(error: unknown): void {
    this.#outlet.fail(error);
  }
}
