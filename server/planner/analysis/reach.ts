import { MAX_HISTORY } from "../../../web/sdk/protocol/limits.ts";
import type { Grid } from "../../../web/sdk/protocol/manifest.ts";
import {
  type Lattice,
  operandsOf,
  type Signal,
  type Source,
  sourcesOf,
} from "../../language/signal.ts";

/** The samples that a value depends on, relative to its own position, and the frames before. */
export interface Reach {
  left: number;
  top: number;
  right: number;
  bottom: number;
  history: number;
}

const POINT: Reach = { left: 0, top: 0, right: 0, bottom: 0, history: 0 };

/** Each signal's reach. A value that is the same at every position has none. */
export class Reaches {
  readonly #states = new Map<Source, Reach | undefined>();
  #known = new Map<Source, Reach | undefined>();

  constructor(results: readonly Signal[]) {
    const states = sourcesOf(results).filter((source) => source.kind === "state");
    // One state can feed another, so each round settles at least one more of them.
    for (let round = 0; ; round++) {
      const growing = states.filter((state) => {
        const before = this.#states.get(state);
        // State is kept by the server, so it needs no earlier frames of the input.
        const after = this.ofAll(operandsOf(state));
        this.#states.set(state, after && { ...after, history: 0 });
        return JSON.stringify(before) !== JSON.stringify(this.#states.get(state));
      });
      if (growing.length === 0) return;
      if (round === states.length) {
        throw growing[0].step.fault(
          "reads its state at other pixels, which would spread without limit",
        );
      }
      this.#known = new Map();
    }
  }

  ofAll(signals: readonly Signal[]): Reach | undefined {
    let reach: Reach | undefined;
    for (const { source, dx, dy, dt } of signals.flatMap(({ taps }) => taps)) {
      const inner = this.ofSource(source);
      if (!inner) continue;
      if (inner.history + dt > MAX_HISTORY)
        throw source.step.fault(`is read over ${MAX_HISTORY} frames later`);
      reach = {
        left: Math.min(reach?.left ?? Number.POSITIVE_INFINITY, inner.left + dx),
        top: Math.min(reach?.top ?? Number.POSITIVE_INFINITY, inner.top + dy),
        right: Math.max(reach?.right ?? Number.NEGATIVE_INFINITY, inner.right + dx),
        bottom: Math.max(reach?.bottom ?? Number.NEGATIVE_INFINITY, inner.bottom + dy),
        history: Math.max(reach?.history ?? 0, inner.history + dt),
      };
    }
    return reach;
  }

  ofSource(source: Source): Reach | undefined {
    if (source.kind === "input") return POINT;
    if (source.kind === "sum") return undefined;
    if (source.kind === "state") return this.#states.get(source);
    if (!this.#known.has(source)) this.#known.set(source, this.ofAll(operandsOf(source)));
    return this.#known.get(source);
  }

  /** Signals that are read at a lattice: their common reach, and where their windows start. */
  view(signals: readonly Signal[], lattice: Lattice): { reach: Reach; grid: Grid } {
    const reach = this.ofAll(signals) ?? POINT;
    return { reach, grid: { x: reach.left, y: reach.top, ...lattice } };
  }
}

/** How many earlier frames these signals depend on. Running state depends on them all. */
export function recallOf(signals: readonly Signal[], known = new Map<Source, number>()): number {
  let recall = 0;
  for (const { source, dt } of signals.flatMap(({ taps }) => taps)) {
    if (source.kind === "state") return Number.POSITIVE_INFINITY;
    const inner = known.get(source) ?? recallOf(operandsOf(source), known);
    known.set(source, inner);
    recall = Math.max(recall, dt + inner);
  }
  return recall;
}
