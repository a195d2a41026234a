import type { Waits } from "./waits.ts";

/** A count that the server raises as it takes things in. One caller at a time can wait on it. */
export class Credit {
  readonly #waits: Waits;
  #count = 0;
  #wake = (): void => {};

  constructor(waits: Waits) {
    this.#waits = waits;
  }

  raise(count: number): void {
    this.#count = Math.max(this.#count, count);
    this.#wake();
  }

  /** Gives the count then, which may be higher. */
  async reach(count: number): Promise<number> {
    while (this.#count < count) {
      await this.#waits.on(new Promise<void>((resolve) => (this.#wake = resolve)));
    }
    // What follows a wait uses keys, which a failure wipes.
    return this.#waits.on(Promise.resolve(this.#count));
  }
}
