import { hash } from "../pictures.ts";

/** The choices of one case, which follow from the run's seed and the case's number. */
export class Dice {
  readonly #name: number[];
  #throws = 0;

  constructor(...name: number[]) {
    this.#name = name;
  }

  below(bound: number): number {
    return Math.floor(bound * hash(...this.#name, this.#throws++));
  }

  oneIn(odds: number): boolean {
    return this.below(odds) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  bytes(length: number): Buffer {
    return Buffer.alloc(length).map(() => this.below(256)) as Buffer;
  }
}
