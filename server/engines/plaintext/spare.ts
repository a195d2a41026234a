/** Arrays to use again. Making and collecting them would take longer than the arithmetic. */
export class Spare {
  readonly #length: number;
  readonly #free: Float64Array[] = [];
  readonly #lent = new WeakSet<Float64Array>();

  constructor(length: number) {
    this.#length = length;
  }

  /** An array with any contents. */
  take(): Float64Array {
    const array = this.#free.pop() ?? new Float64Array(this.#length);
    this.#lent.add(array);
    return array;
  }

  /** Ignores an array that did not come from `take`, such as a program's constant. */
  giveBack(array: Float64Array | undefined): void {
    if (array && this.#lent.delete(array)) this.#free.push(array);
  }
}
