import type { Manifest } from "./control.ts";
import type { Shape } from "./limits.ts";

export type Tiling = Manifest["tiling"];

/** A server cannot make a client send more than this many times the ciphertexts that it must. */
const MAX_WASTE = 32;

/** Part of a tile that lies in one row of the ribbon. */
interface Run {
  /** Where it starts among the tile's samples, and in its row. */
  at: number;
  column: number;
  length: number;
  /** The frame coordinates of the result that the row's first sample yields. */
  x: number;
  y: number;
  channel: number;
}

/**
 * Where a frame's samples go.
 *
 * Each channel is cut into vertical strips, each with its halo and `stride` samples wide, and the
 * strips are joined end to end into one *ribbon*. A result lies where the top left sample of its
 * window does. The ribbon is cut into planes that overlap by one window, and a tile (one
 * ciphertext) holds two planes. Every position has one source, whatever the tiling.
 */
export class Layout {
  readonly tiles: number;
  readonly #shape: Shape;
  readonly #tiling: Tiling;
  readonly #slots: number;
  readonly #columns: number;
  readonly #rows: number;
  readonly #strips: number;
  readonly #overlap: number;
  readonly #length: number;
  readonly #planes: number;

  private constructor(shape: Shape, tiling: Tiling, slots: number) {
    const { stride, left, top, right, bottom } = tiling;
    this.#shape = shape;
    this.#tiling = tiling;
    this.#slots = slots;
    this.#columns = stride - left - right;
    this.#rows = top + shape.height + bottom;
    this.#strips = Math.ceil(shape.width / this.#columns);
    this.#overlap = overlapOf(tiling);
    this.#length = shape.channels * this.#strips * this.#rows * stride;
    this.#planes = Math.ceil((this.#length - this.#overlap) / (slots - this.#overlap));
    this.tiles = Math.ceil(this.#planes / 2);
  }

  /** Gives nothing if the tiling leaves no room for results, or wastes nearly all of it. */
  static of(shape: Shape, tiling: Tiling, slots: number): Layout | undefined {
    if (tiling.stride <= tiling.left + tiling.right || overlapOf(tiling) >= slots) return undefined;
    const layout = new Layout(shape, tiling, slots);
    const fewest = Math.ceil((shape.width * shape.height * shape.channels) / (2 * slots));
    return layout.tiles <= MAX_WASTE * fewest ? layout : undefined;
  }

  /** The samples that a tile sends up. Those after the ribbon's end are not sent. */
  samples(tile: number): number {
    const last = Math.min(2 * tile + 1, this.#planes - 1);
    return (last % 2) * this.#slots + this.#planeLength(last);
  }

  /** The samples that a tile's reply brings back. */
  results(tile: number): number {
    return this.samples(tile) - this.#overlap;
  }

  /** A tile's samples, with the border pixel repeated past the frame's edges. */
  gather(data: Uint8Array, tile: number): Uint8Array {
    const { width, height, channels } = this.#shape;
    const { left, top } = this.#tiling;
    const samples = new Uint8Array(this.samples(tile));
    for (const { at, column, length, x, y, channel } of this.#runs(tile, 0)) {
      const row = clamp(y - top, 0, height - 1) * width * channels + channel;
      const first = x + column - left;
      const [from, to] = [clamp(-first, 0, length), clamp(width - first, 0, length)];
      samples.fill(data[row], at, at + from);
      copy(data, row + (first + from) * channels, channels, samples, at + from, 1, to - from);
      samples.fill(data[row + (width - 1) * channels], at + to, at + length);
    }
    return samples;
  }

  /** Puts a tile's results into the frame. */
  scatter(results: Uint8Array, tile: number, data: Uint8Array): void {
    const { width, height, channels } = this.#shape;
    for (const { at, column, length, x, y, channel } of this.#runs(tile, this.#overlap)) {
      const count = Math.min(length, Math.min(this.#columns, width - x) - column);
      if (y >= height || count <= 0) continue;
      copy(results, at, 1, data, (y * width + x + column) * channels + channel, channels, count);
    }
  }

  #planeStart(plane: number): number {
    return plane * (this.#slots - this.#overlap);
  }

  #planeLength(plane: number): number {
    return Math.min(this.#slots, this.#length - this.#planeStart(plane));
  }

  /** The runs of a tile, leaving out the last `trim` samples of each plane. */
  *#runs(tile: number, trim: number): Generator<Run> {
    const { stride } = this.#tiling;
    for (let plane = 2 * tile; plane < Math.min(2 * tile + 2, this.#planes); plane++) {
      const start = this.#planeStart(plane);
      const end = start + this.#planeLength(plane) - trim;
      for (let position = start; position < end; ) {
        const [row, column] = [Math.floor(position / stride), position % stride];
        const strip = Math.floor(row / this.#rows);
        const length = Math.min(stride - column, end - position);
        yield {
          at: (plane % 2) * this.#slots + position - start,
          column,
          length,
          x: (strip % this.#strips) * this.#columns,
          y: row % this.#rows,
          channel: Math.floor(strip / this.#strips),
        };
        position += length;
      }
    }
  }
}

function overlapOf({ stride, left, top, right, bottom }: Tiling): number {
  return (top + bottom) * stride + left + right;
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

function copy(
  source: Uint8Array,
  from: number,
  sourceStep: number,
  target: Uint8Array,
  to: number,
  targetStep: number,
  count: number,
): void {
  if (sourceStep === targetStep) target.set(source.subarray(from, from + count), to);
  else for (let i = 0; i < count; i++) target[to + i * targetStep] = source[from + i * sourceStep];
}
