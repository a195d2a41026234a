import type { Shape } from "./limits.ts";
import type { Grid, Manifest, Tiling } from "./manifest.ts";

/** A server cannot make a client send more than this many times the ciphertexts that it must. */
const MAX_WASTE = 32;

/** What decides a layout, beside the frames. */
export type Packing = Pick<Manifest, "lane" | "stacked" | "tiling">;
export type Samples = Uint8Array | Float64Array;

/** Part of a tile that lies in one row of the ribbon. */
interface Run {
  /** Where it starts among the tile's samples. */
  at: number;
  length: number;
  /** The position in the frame of its first sample, and of its row's first. */
  x: number;
  rowX: number;
  y: number;
  frame: number;
  layer: number;
}

/** Results that lie in one row of a tile, `view.step` samples apart. */
export interface Picked {
  at: number;
  count: number;
  /** The first one's column and row in the view. */
  column: number;
  row: number;
  frame: number;
  layer: number;
}

/**
 * Where the samples of a batch of frames go.
 *
 * The area is cut into vertical strips, `stride` samples wide with their halos. Strips are joined
 * end to end into one *ribbon*: by channel if those are stacked, then by strip, then by frame,
 * after the earlier frames that the window needs. A result lies where the first sample of its
 * window does. The ribbon is cut into planes that overlap by as much as a window needs, and a
 * tile (one ciphertext) holds two planes on the boot lane and one on the live lane. Every
 * position has one source, whatever the tiling.
 */
export class Layout {
  /** How far apart one pixel's frames lie. */
  readonly period: number;
  /** The samples in a plane. */
  readonly slots: number;
  readonly #shape: Shape;
  readonly #tiling: Tiling;
  readonly #frames: number;
  readonly #planesInTile: number;
  /** A strip's results in a row, and its rows of samples in a frame. */
  readonly #columns: number;
  readonly #rows: number;
  readonly #strips: number;
  readonly #overlap: number;
  readonly #length: number;
  readonly #starts: number[] = [];

  private constructor(
    { lane, stacked, tiling }: Packing,
    shape: Shape,
    frames: number,
    degree: number,
  ) {
    const { area, window, stride } = tiling;
    this.#shape = shape;
    this.#tiling = tiling;
    this.#frames = frames;
    this.#planesInTile = lane === "boot" ? 2 : 1;
    this.slots = degree / this.#planesInTile;
    this.#columns = Math.floor((stride - window.width) / area.step) + 1;
    this.#rows = (area.height - 1) * area.step + window.height;
    this.#strips = Math.ceil(area.width / this.#columns);
    this.period = this.#rows * stride;
    this.#overlap = window.history * this.period + (window.height - 1) * stride + window.width - 1;
    const layers = stacked ? shape.channels : 1;
    this.#length = layers * this.#strips * (window.history + frames) * this.period;
  }

  /** Gives nothing if the tiling leaves no room for results, or wastes nearly all of it. */
  static of(packing: Packing, shape: Shape, frames: number, degree: number): Layout | undefined {
    const layout = new Layout(packing, shape, frames, degree);
    const room = layout.slots - layout.#overlap;
    if (layout.#columns < 1 || room < 1) return undefined;
    const samples = shape.width * shape.height * (packing.stacked ? shape.channels : 1);
    const fewest = Math.ceil((samples * (packing.tiling.window.history + frames)) / degree);
    for (let start = 0; start < layout.#length; start = layout.#nextWindow(start + room)) {
      layout.#starts.push(start);
      if (layout.tiles > MAX_WASTE * fewest) return undefined;
    }
    return layout;
  }

  get tiles(): number {
    return Math.ceil(this.#starts.length / this.#planesInTile);
  }

  /** The samples that a tile sends up. Those after the ribbon's end are not sent. */
  samples(tile: number): number {
    const starts = this.#planeStarts(tile);
    const last = Math.min(this.slots, this.#length - starts[starts.length - 1]);
    return (starts.length - 1) * this.slots + last;
  }

  /** The samples that a tile's reply brings back. */
  results(tile: number): number {
    return this.samples(tile) - this.#overlap;
  }

  /**
   * Fills `samples` with a tile's, repeating the border pixel past the frame's edges. `frames`
   * starts with the window's history. Stacked channels count up from `channel`.
   */
  gather<T extends Samples>(frames: readonly T[], channel: number, tile: number, samples: T): T {
    const { width, height, channels } = this.#shape;
    for (const { at, length, x, y, frame, layer } of this.#runs(tile, 0)) {
      const data = frames[frame];
      const row = clamp(y, 0, height - 1) * width * channels + channel + layer;
      const [from, to] = [clamp(-x, 0, length), clamp(width - x, 0, length)];
      samples.fill(data[row], at, at + from);
      copy(data, row + (x + from) * channels, channels, samples, at + from, 1, to - from);
      samples.fill(data[row + (width - 1) * channels], at + to, at + length);
    }
    return samples;
  }

  /** Puts a tile's results into frames of this width and channels, from sample `start` on. */
  scatter(
    results: Samples,
    tile: number,
    view: Grid,
    frames: readonly Samples[],
    { start, width, channels }: { start: number; width: number; channels: number },
  ): void {
    for (const { at, count, column, row, frame, layer } of this.picks(tile, view)) {
      const to = start + (row * width + column) * channels + layer;
      copy(results, at, view.step, frames[frame], to, channels, count);
    }
  }

  /** Where a tile holds the results of a view. Each lies in one tile only. */
  *picks(tile: number, view: Grid): Generator<Picked> {
    const { area } = this.#tiling;
    for (const { at, length, x, rowX, y, frame, layer } of this.#runs(tile, this.#overlap)) {
      const row = (y - view.y) / view.step;
      if (frame >= this.#frames || !Number.isInteger(row) || row < 0 || row >= view.height)
        continue;
      const lastX = Math.min(x + length - 1, rowX + (this.#columns - 1) * area.step);
      const column = Math.max(0, Math.ceil((x - view.x) / view.step));
      const count = Math.min(view.width, Math.floor((lastX - view.x) / view.step) + 1) - column;
      if (count > 0)
        yield { at: at + view.x + column * view.step - x, count, column, row, frame, layer };
    }
  }

  /** The first place from `position` on where a window of the area starts, or the ribbon's end. */
  #nextWindow(position: number): number {
    const { area, window, stride } = this.#tiling;
    const stripLength = (window.history + this.#frames) * this.period;
    const strip = Math.floor(position / stripLength);
    const columns = Math.min(this.#columns, area.width - (strip % this.#strips) * this.#columns);
    const inStrip = position % stripLength;
    let frame = Math.floor(inStrip / this.period);
    const y = Math.floor((inStrip % this.period) / stride);
    let [row, column] = [Math.ceil(y / area.step), Math.ceil((inStrip % stride) / area.step)];
    if (y % area.step !== 0) column = 0;
    else if (column >= columns) [row, column] = [row + 1, 0];
    if (row >= area.height) [frame, row, column] = [frame + 1, 0, 0];
    if (frame >= this.#frames) return (strip + 1) * stripLength;
    return strip * stripLength + frame * this.period + (row * stride + column) * area.step;
  }

  #planeStarts(tile: number): number[] {
    return this.#starts.slice(tile * this.#planesInTile, (tile + 1) * this.#planesInTile);
  }

  /** The runs of a tile, leaving out the last `trim` samples of each plane. */
  *#runs(tile: number, trim: number): Generator<Run> {
    const { area, window, stride } = this.#tiling;
    const frames = window.history + this.#frames;
    for (const [plane, start] of this.#planeStarts(tile).entries()) {
      const end = Math.min(start + this.slots, this.#length) - trim;
      for (let position = start; position < end; ) {
        const [row, column] = [Math.floor(position / stride), position % stride];
        const block = Math.floor(row / this.#rows);
        const strip = Math.floor(block / frames);
        const rowX = area.x + (strip % this.#strips) * this.#columns * area.step;
        const length = Math.min(stride - column, end - position);
        yield {
          at: plane * this.slots + position - start,
          length,
          x: rowX + column,
          rowX,
          y: area.y + (row % this.#rows),
          frame: block % frames,
          layer: Math.floor(strip / this.#strips),
        };
        position += length;
      }
    }
  }
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** Below this, a loop is quicker than making a view to copy from. */
const LONG_RUN = 32;

function copy(
  source: Samples,
  from: number,
  sourceStep: number,
  target: Samples,
  to: number,
  targetStep: number,
  count: number,
): void {
  if (sourceStep === 1 && targetStep === 1 && count >= LONG_RUN) {
    target.set(source.subarray(from, from + count), to);
    return;
  }
  // Four at a time, since every sample of a colour frame passes here.
  let [read, write, left] = [from | 0, to | 0, count | 0];
  for (; left >= 4; left -= 4, read += 4 * sourceStep, write += 4 * targetStep) {
    target[write] = source[read];
    target[write + targetStep] = source[read + sourceStep];
    target[write + 2 * targetStep] = source[read + 2 * sourceStep];
    target[write + 3 * targetStep] = source[read + 3 * sourceStep];
  }
  for (; left > 0; left--, read += sourceStep, write += targetStep) target[write] = source[read];
}
