import { MAX_AIDS, MAX_HISTORY } from "../../web/sdk/protocol/limits.ts";
import {
  combine,
  constantSignal,
  type Lattice,
  multiply,
  type Signal,
  type SourceOf,
  signalOf,
  type Term,
} from "./signal.ts";
import { Step } from "./step.ts";

/** An image, a number, or a number for each channel. */
export type Operand = Image | number | readonly number[];

export interface Region {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** What all the images of one definition share. */
export interface Trace {
  /** Whether any step treats one channel differently from another. */
  mixesChannels: boolean;
}

/** The most neighbours that one sum can read, and the most products that merging it may take. */
const MAX_TAPS = { kept: 2 ** 14, merged: 2 ** 20 };

/**
 * An image inside a pipeline: a description of its pixels, which are never seen. Values are neither
 * rounded nor clamped until the pipeline returns them. `sum` and `mean` give a *number*, which is an
 * image of one pixel that combines with an image of any size.
 */
export class Image {
  /** @internal */
  readonly step: Step;
  /** @internal Nothing for a number. */
  readonly lattice: Lattice | undefined;
  readonly #trace: Trace;

  /** @internal */
  constructor(trace: Trace, step: Step, signals: readonly Signal[], lattice: Lattice | undefined) {
    this.#trace = trace;
    this.step = Object.assign(step, { signals });
    this.lattice = lattice;
    for (const { taps, constant } of signals) {
      if (taps.length > MAX_TAPS.kept)
        throw step.fault(`reads over ${MAX_TAPS.kept} pixels for each result`);
      if (!Number.isFinite(taps.reduce((sum, { weight }) => sum + weight, constant))) {
        throw step.fault("needs finite numbers");
      }
    }
  }

  get width(): number {
    return this.lattice?.width ?? 1;
  }

  get height(): number {
    return this.lattice?.height ?? 1;
  }

  get channels(): number {
    return this.step.signals.length;
  }

  plus(other: Operand): Image {
    return this.#zip("plus", [other], ([a, b]) => combine([{ signal: a }, { signal: b }]));
  }

  minus(other: Operand): Image {
    return this.#zip("minus", [other], ([a, b]) =>
      combine([{ signal: a }, { signal: b, weight: -1 }]),
    );
  }

  times(other: Operand): Image {
    return this.#zip("times", [other], ([a, b], step) => multiply(a, b, step));
  }

  /** An image as the divisor must stay well away from zero. */
  over(divisor: Operand): Image {
    return this.#zip("over", [divisor], ([a, b], step) =>
      multiply(
        a,
        mapped(b, (x) => 1 / x, step),
        step,
      ),
    );
  }

  squared(): Image {
    return this.#zip("squared", [], ([a], step) => multiply(a, a, step));
  }

  /** Applies a smooth function to every value. The planner calls it to fit a polynomial. */
  map(apply: (value: number) => number): Image {
    return this.#zip("map", [], ([a], step) => mapped(a, apply, step));
  }

  /**
   * Weights each pixel's neighbourhood by a kernel, laid over it as written and centred. The
   * input frame's border pixel repeats past its edge.
   */
  convolve(kernel: readonly (readonly number[])[]): Image {
    const step = new Step("convolve", [this.step]);
    const [lattice, width] = [this.#pixels(step), widthOf(kernel, step)];
    const shifts = kernel.flatMap((row, y) =>
      row.map((weight, x) => ({
        weight,
        dx: (x - (width >> 1)) * lattice.step,
        dy: (y - (kernel.length >> 1)) * lattice.step,
      })),
    );
    return this.#filtered(step, shifts, lattice);
  }

  crop(region: Region): Image {
    return this.#cropped(new Step("crop", [this.step]), region);
  }

  /** The mean of each square of `size` pixels a side, `stride` apart, until all are covered. */
  pool(size: number, stride = size): Image {
    const step = new Step("pool", [this.step]);
    const lattice = this.#pixels(step);
    if (![size, stride].every((n) => Number.isInteger(n) && n > 0 && n * n <= MAX_TAPS.kept)) {
      throw step.fault(`needs a whole size and stride, from 1 to ${Math.sqrt(MAX_TAPS.kept)}`);
    }
    const shifts = Array.from({ length: size * size }, (_, at) => ({
      weight: 1 / size ** 2,
      dx: (at % size) * lattice.step,
      dy: Math.floor(at / size) * lattice.step,
    }));
    const [width, height] = [lattice.width, lattice.height].map((length) =>
      Math.ceil(Math.max(1, length - Math.max(0, size - stride)) / stride),
    );
    return this.#filtered(step, shifts, { width, height, step: lattice.step * stride });
  }

  /** For each channel, the sum over a region, or over the whole image. */
  sum(region?: Region): Image {
    return this.#summed(new Step("sum", [this.step]), region, false);
  }

  mean(region?: Region): Image {
    return this.#summed(new Step("mean", [this.step]), region, true);
  }

  /** One channel for each row of the matrix, which has a weight for each of this image's. */
  mix(matrix: readonly (readonly number[])[]): Image {
    const step = new Step("mix", [this.step]);
    if (widthOf(matrix, step) !== this.channels) {
      throw step.fault(`has rows of ${matrix[0].length} weights for ${this.channels} channel(s)`);
    }
    const signals = matrix.map((row) =>
      combine(row.map((weight, at) => ({ signal: this.step.signals[at], weight }))),
    );
    return this.#mixed(step, signals, this.lattice);
  }

  channel(index: number): Image {
    const step = new Step("channel", [this.step]);
    const signal = this.step.signals[index];
    if (!signal) throw step.fault(`asks for channel ${index} of ${this.channels}`);
    return this.#mixed(step, [signal], this.lattice);
  }

  /** This image's channels, and then those of the others. */
  stack(...others: Image[]): Image {
    const steps = [this, ...others].map((image) => image.step);
    const step = new Step("stack", steps);
    const signals = steps.flatMap(({ signals }) => signals);
    return this.#mixed(step, signals, commonLattice([this, ...others], step));
  }

  /** This image as it was some frames ago. Before the first frame, that frame repeats. */
  previous(frames = 1): Image {
    const step = new Step("previous", [this.step]);
    if (!Number.isInteger(frames) || frames < 0 || frames > MAX_HISTORY) {
      throw step.fault(`needs a whole number of frames, from 0 to ${MAX_HISTORY}`);
    }
    return this.#filtered(step, [{ dt: frames }], this.lattice);
  }

  /**
   * State that lasts from frame to frame. `update` gets this image in the first frame, and its own
   * last result in each later one. Its result is returned.
   */
  running(update: (state: Image) => Image): Image {
    const step = new Step("running", [this.step]);
    const isNumber = !this.lattice;
    const states = this.step.signals.map(
      (initial): SourceOf<"state"> => ({ kind: "state", initial, next: initial, isNumber, step }),
    );
    const next = update(new Image(this.#trace, step, states.map(signalOf), this.lattice));
    if (!(next instanceof Image) || describe(next) !== describe(this)) {
      throw step.fault(`needs an update that gives ${describe(this)}`);
    }
    for (const [at, state] of states.entries()) state.next = next.step.signals[at];
    return next;
  }

  /** Client-aided: the value where it is positive, and zero elsewhere. */
  relu(): Image {
    return this.#zip("relu", [], (operands, step, lattice) =>
      aided("max", operands, 0, step, lattice),
    );
  }

  /** Client-aided: the greatest of this and the others or, with no others, of the channels. */
  max(...others: Operand[]): Image {
    if (others.length === 0) return this.#acrossChannels("max");
    return this.#zip("max", others, (operands, step, lattice) => {
      const fixed = operands.filter(({ taps }) => taps.length === 0);
      const floor = Math.max(...fixed.map(({ constant }) => constant));
      if (fixed.length === operands.length) return constantSignal(floor);
      return aided(
        "max",
        operands.filter(({ taps }) => taps.length > 0),
        floor,
        step,
        lattice,
      );
    });
  }

  /** Client-aided: the number of the greatest channel. */
  argmax(): Image {
    return this.#acrossChannels("argmax");
  }

  /** Client-aided: one where the value is above `level`, and zero elsewhere. */
  threshold(level: number): Image {
    return this.#zip("threshold", [], (operands, step, lattice) => {
      if (!Number.isFinite(level)) throw step.fault("needs a finite number");
      return aided("threshold", operands, level, step, lattice);
    });
  }

  /** A step that works channel by channel. An operand with one channel serves them all. */
  #zip(
    name: string,
    others: readonly Operand[],
    apply: (signals: Signal[], step: Step, lattice: Lattice | undefined) => Signal,
  ): Image {
    const images = [this, ...others.filter((other) => other instanceof Image)];
    const step = new Step(
      name,
      images.map((image) => image.step),
    );
    const lists = [this, ...others].map((operand) => {
      if (operand instanceof Image) return operand.step.signals;
      const numbers = [operand].flat();
      if (!numbers.every(Number.isFinite)) throw step.fault("needs images or finite numbers");
      this.#trace.mixesChannels ||= numbers.length > 1;
      return numbers.map(constantSignal);
    });
    const channels = Math.max(...lists.map(({ length }) => length));
    if (lists.some(({ length }) => length !== 1 && length !== channels)) {
      throw step.fault(`joins ${lists.map(({ length }) => length).join(" and ")} channels`);
    }
    const lattice = commonLattice(images, step);
    const signals = Array.from({ length: channels }, (_, at) =>
      apply(
        lists.map((list) => list[at] ?? list[0]),
        step,
        lattice,
      ),
    );
    return new Image(this.#trace, step, signals, lattice);
  }

  #filtered(
    step: Step,
    shifts: readonly Omit<Term, "signal">[],
    lattice: Lattice | undefined,
  ): Image {
    const signals = this.step.signals.map((signal) => {
      if (signal.taps.length * shifts.length > MAX_TAPS.merged)
        throw step.fault("makes too large a filter");
      return combine(shifts.map((shift) => ({ signal, ...shift })));
    });
    return new Image(this.#trace, step, signals, lattice);
  }

  #cropped(step: Step, { x, y, width, height }: Region): Image {
    const lattice = this.#pixels(step);
    const whole = [x, y, width - 1, height - 1].every((n) => Number.isInteger(n) && n >= 0);
    if (!whole || x + width > lattice.width || y + height > lattice.height) {
      const size = `${lattice.width}×${lattice.height}`;
      throw step.fault(
        `asks for ${width}×${height} at (${x}, ${y}), which is not whole pixels within ${size}`,
      );
    }
    const shift = { dx: x * lattice.step, dy: y * lattice.step };
    return this.#filtered(step, [shift], { ...lattice, width, height });
  }

  #summed(step: Step, region: Region | undefined, averaged: boolean): Image {
    const part = region ? this.#cropped(step, region) : this;
    const over = part.#pixels(step);
    const weight = averaged ? 1 / (over.width * over.height) : 1;
    const signals = part.step.signals.map((signal) =>
      combine([{ signal: signalOf({ kind: "sum", signal, over, step }), weight }]),
    );
    return this.#mixed(step, signals, undefined);
  }

  #acrossChannels(name: "max" | "argmax"): Image {
    const step = new Step(name, [this.step]);
    const signal = aided(name, this.step.signals, Number.NEGATIVE_INFINITY, step, this.lattice);
    return this.#mixed(step, [signal], this.lattice);
  }

  #mixed(step: Step, signals: readonly Signal[], lattice: Lattice | undefined): Image {
    this.#trace.mixesChannels = true;
    return new Image(this.#trace, step, signals, lattice);
  }

  #pixels(step: Step): Lattice {
    if (!this.lattice) throw step.fault("needs an image, and got a number");
    return this.lattice;
  }
}

function mapped(signal: Signal, apply: (value: number) => number, step: Step): Signal {
  if (signal.taps.length === 0) return constantSignal(apply(signal.constant));
  return signalOf({ kind: "map", signal, apply, step });
}

function aided(
  name: SourceOf<"aid">["function"],
  operands: readonly Signal[],
  level: number,
  step: Step,
  lattice: Lattice | undefined,
): Signal {
  if (operands.length > MAX_AIDS.operands)
    throw step.fault(`compares over ${MAX_AIDS.operands} values`);
  return signalOf({ kind: "aid", function: name, operands, level, isNumber: !lattice, step });
}

function commonLattice(images: readonly Image[], step: Step): Lattice | undefined {
  const lattices = images.flatMap(({ lattice }) => lattice ?? []);
  const sizes = new Set(lattices.map(sizeOf));
  if (sizes.size > 1) throw step.fault(`joins images of ${[...sizes].join(" and ")}`);
  return lattices[0];
}

function sizeOf({ width, height, step }: Lattice): string {
  return `${width}×${height}${step > 1 ? ` (pooled by ${step})` : ""}`;
}

function describe({ lattice, channels }: Image): string {
  return `${lattice ? `an image of ${sizeOf(lattice)}` : "a number"} in ${channels} channel(s)`;
}

function widthOf(rows: readonly (readonly number[])[], step: Step): number {
  const width = rows?.[0]?.length;
  if (
    !width ||
    rows.some((row) => row.length !== width || !Array.from(row).every(Number.isFinite))
  ) {
    throw step.fault("needs rows of finite numbers, all of one length");
  }
  return width;
}
