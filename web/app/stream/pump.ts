export interface PumpHooks<Input, Output> {
  /** The newest input, or nothing if there is none to send now. Called only when a slot is free. */
  capture(): Input | undefined;
  send(input: Input): Promise<Output>;
  deliver(input: Input, output: Output): void;
  fail(error: unknown): void;
}

/**
 * Keeps a fixed number of inputs in flight. It captures an input only at the moment it can send
 * it, so whatever a source produced in the meantime is dropped and no queue can build.
 */
export class Pump<Input, Output> {
  readonly #slots: number;
  readonly #hooks: PumpHooks<Input, Output>;
  #inFlight: Input[] = [];
  #stopped = false;

  constructor(slots: number, hooks: PumpHooks<Input, Output>) {
    this.#slots = slots;
    this.#hooks = hooks;
  }

  /** The unanswered inputs, oldest first. */
  get inFlight(): readonly Input[] {
    return this.#inFlight;
  }

  /** Fills the free slots. Call it whenever the source may have something new. */
  fill(): void {
    while (!this.#stopped && this.#inFlight.length < this.#slots) {
      const input = this.#hooks.capture();
      if (input === undefined) return;
      this.#inFlight.push(input);
      this.#carry(input).catch((error: unknown) => this.#fail(error));
    }
  }

  /** Sends nothing more, and ignores the answers still to come. */
  stop(): void {
    this.#stopped = true;
    this.#inFlight = [];
  }

  async #carry(input: Input): Promise<void> {
    const output = await this.#hooks.send(input);
    if (this.#stopped) return;
    this.#inFlight.splice(this.#inFlight.indexOf(input), 1);
    // Refill first, so that the next send never waits on the handling of a decrypted result.
    this.fill();
    this.#hooks.deliver(input, output);
  }

  #fail(error: unknown): void {
    if (this.#stopped) return;
    this.stop();
    this.#hooks.fail(error);
  }
}
