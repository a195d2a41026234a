import { Layout, type Packing } from "../../web/sdk/protocol/layout.ts";
import type { Shape } from "../../web/sdk/protocol/limits.ts";
import type { Grid, Tiling } from "../../web/sdk/protocol/manifest.ts";
import type { Lane } from "../../web/sdk/types.ts";
import type { Scheme } from "../scheme.ts";
import type { Reach } from "./analysis/reach.ts";
import { rotationSteps } from "./rotations.ts";

/** Costs, in units where a ciphertext is 150: on the boot lane that is a pipeline's key switch. */
const COST = {
  tile: 150,
  /** Sending a full tile's samples, so that bytes decide among near ties. */
  sending: 10,
  /** Copying one row of a strip. */
  row: { boot: 1e-5, live: 0.02 },
};
/** Frames wait for each other in a batch, so a larger one must save this much. */
const WORTH_WAITING = 1.02;
/** A little padding can make a row's rotation take fewer keys. */
const MAX_PADDING = 16;

export interface Demand {
  lane: Lane;
  stacked: boolean;
  shape: Shape;
  /** What the pipeline reads out of tiles: its result, and the regions that it sums. */
  views: readonly { reach: Reach; grid: Grid }[];
  maxBatch: number;
}

export interface Tiled extends Packing {
  batch: number;
  layout: Layout;
  /** For one frame. */
  cost: number;
}

/**
 * The cheapest strip width and batch. A batch carries its earlier frames with it, as a halo in
 * time; single frames leave that to the server, which keeps them.
 */
export function chooseTiling(scheme: Scheme, demand: Demand): Tiled | undefined {
  const { lane, stacked, shape, views, maxBatch } = demand;
  const [area, window] = [
    areaOf(views.map(({ grid }) => grid)),
    windowOf(views.map(({ reach }) => reach)),
  ];

  function tiled(stride: number, batch: number): Tiled[] {
    const history = batch > 1 ? window.history : 0;
    const packing = { lane, stacked, tiling: { area, window: { ...window, history }, stride } };
    const layout = Layout.of(packing, shape, batch, scheme.degree);
    if (!layout) return [];
    const keys = (slots: number): number =>
      lane === "boot" ? rotationSteps(scheme, slots).length : 0;
    const rotations =
      (window.height - 1) * keys(stride) * (history + 1) + history * keys(layout.period);
    const samples = (layout.tiles - 1) * scheme.degree + layout.samples(layout.tiles - 1);
    const copying = samples * (COST.sending / scheme.degree + COST.row[lane] / stride);
    return [
      {
        ...packing,
        batch,
        layout,
        cost: (layout.tiles * (COST.tile + rotations) + copying) / batch,
      },
    ];
  }

  const strides = stridesFor(area, window, lane === "boot" && window.height > 1 ? MAX_PADDING : 0);
  const bestFor = (batch: number): Tiled | undefined =>
    cheapest(
      strides.flatMap((stride) => tiled(stride, batch)),
      1,
    );
  const [single, full] = [bestFor(1), maxBatch > 1 ? bestFor(maxBatch) : undefined];
  if (!single || !full) return single;
  const batches = Array.from({ length: maxBatch - 1 }, (_, at) =>
    tiled(full.tiling.stride, at + 2),
  );
  return bestFor((cheapest([single, ...batches.flat()], WORTH_WAITING) as Tiled).batch);
}

/** The earliest option that costs at most `slack` times the least. */
function cheapest(options: readonly Tiled[], slack: number): Tiled | undefined {
  const least = options.reduce(
    (least, { cost }) => Math.min(least, cost),
    Number.POSITIVE_INFINITY,
  );
  return options.find(({ cost }) => cost <= slack * least);
}

/** For each number of strips, the narrowest stride that gives it, and a few above. */
function stridesFor(area: Grid, window: Tiling["window"], padding: number): number[] {
  const strides = new Set<number>();
  for (let strips = 1; strips <= area.width; strips++) {
    const least = (Math.ceil(area.width / strips) - 1) * area.step + window.width;
    for (let extra = 0; extra <= padding; extra++) strides.add(least + extra);
  }
  return [...strides];
}

/** The coarsest grid that holds all of these. */
function areaOf(grids: readonly Grid[]): Grid {
  const [x, y] = [Math.min(...grids.map(({ x }) => x)), Math.min(...grids.map(({ y }) => y))];
  const step = grids.flatMap((grid) => [grid.step, grid.x - x, grid.y - y]).reduce(gcd);
  const width =
    Math.max(...grids.map((grid) => grid.x - x + (grid.width - 1) * grid.step)) / step + 1;
  const height =
    Math.max(...grids.map((grid) => grid.y - y + (grid.height - 1) * grid.step)) / step + 1;
  return { x, y, width, height, step };
}

function windowOf(reaches: readonly Reach[]): Tiling["window"] {
  return {
    width: Math.max(...reaches.map(({ left, right }) => right - left + 1)),
    height: Math.max(...reaches.map(({ top, bottom }) => bottom - top + 1)),
    history: Math.max(...reaches.map(({ history }) => history)),
  };
}

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

/**
 * How many slots on a tap's sample lies. Rotations only go forwards, so every value lies where the
 * first sample of its window does, and a source whose window starts later is brought back.
 */
export function distance(
  { tiling, layout }: Tiled,
  tap: { dx: number; dy: number; dt: number },
  inner: Reach,
  outer: Reach,
): { rows: number; columns: number } {
  const frames = tiling.window.history > 0 ? outer.history - inner.history - tap.dt : 0;
  return {
    rows: frames * layout.period + (inner.top + tap.dy - outer.top) * tiling.stride,
    columns: inner.left + tap.dx - outer.left,
  };
}
