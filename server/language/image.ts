import { combine, constantSignal, multiply, type Signal } from "./signal.ts";

/**
 * An image inside a pipeline: a description of its pixels, which are never seen. Values are in
 * grey levels, and are neither rounded nor clamped until the pipeline returns them.
 */
export class Image {
  /** @internal */
  readonly signal: Signal;

  /** @internal */
  constructor(signal: Signal) {
    this.signal = signal;
  }

  plus(other: Image | number): Image {
    return this.#sum(other, 1);
  }

  minus(other: Image | number): Image {
    return this.#sum(other, -1);
  }

  times(other: Image | number): Image {
    return new Image(multiply(this.signal, signalFor(other)));
  }

  over(divisor: number): Image {
    return this.times(1 / divisor);
  }

  squared(): Image {
    return this.times(this);
  }

  /**
   * Weights each pixel's neighbourhood by a kernel, laid over it as written and centred. The
   * frame's border pixel repeats past its edge.
   */
  convolve(kernel: readonly (readonly number[])[]): Image {
    const [height, width] = [kernel.length, kernel[0]?.length ?? 0];
    if (width === 0 || kernel.some((row) => row.length !== width)) {
      throw new TypeError("A kernel must be rows of numbers, all of one length.");
    }
    const terms = kernel.flatMap((row, y) =>
      row.map((weight, x) => ({
        signal: this.signal,
        weight: finite(weight),
        dx: x - (width >> 1),
        dy: y - (height >> 1),
      })),
    );
    return new Image(combine(terms));
  }

  #sum(other: Image | number, weight: number): Image {
    return new Image(
      combine([
        { signal: this.signal, weight: 1 },
        { signal: signalFor(other), weight },
      ]),
    );
  }
}

function signalFor(operand: Image | number): Signal {
  return operand instanceof Image ? operand.signal : constantSignal(finite(operand));
}

function finite(value: number): number {
  if (!Number.isFinite(value)) throw new TypeError(`Expected a finite number, not ${value}.`);
  return value;
}
