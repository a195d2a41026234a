import type { Step } from "./step.ts";

/** One term of a filter: a source read `dx` to the right, `dy` below and `dt` frames earlier. */
export interface Tap {
  source: Source;
  dx: number;
  dy: number;
  dt: number;
  weight: number;
}

/**
 * A value at every position of the input frame's plane. Linear steps merge into one sum, so ranges
 * through them stay exact. Pooling only thins out the positions that are read later.
 */
export interface Signal {
  taps: readonly Tap[];
  constant: number;
}

/** The positions that an image has: `width` × `height` from the origin, `step` pixels apart. */
export interface Lattice {
  width: number;
  height: number;
  step: number;
}

/** What a sum cannot express. Sources are compared by identity. */
export type Source = { step: Step } & (
  | { kind: "input"; input: number; channel: number }
  | { kind: "product"; a: Signal; b: Signal }
  | { kind: "map"; signal: Signal; apply: (value: number) => number }
  | { kind: "sum"; signal: Signal; over: Lattice }
  /** `initial` in the first frame, and afterwards the last frame's `next`. */
  | { kind: "state"; initial: Signal; next: Signal; isNumber: boolean }
  /** `level` is the floor of a maximum, or a threshold. */
  | {
      kind: "aid";
      function: "max" | "argmax" | "threshold";
      operands: readonly Signal[];
      level: number;
      isNumber: boolean;
    }
);
export type SourceOf<Kind extends Source["kind"]> = Extract<Source, { kind: Kind }>;

export type Term = { signal: Signal } & Partial<Omit<Tap, "source">>;

/** Weights that differ by less than this, relatively, differ only by rounding. */
const ROUNDING = 2 ** -48;

export function signalOf(source: Source): Signal {
  return { taps: [{ source, dx: 0, dy: 0, dt: 0, weight: 1 }], constant: 0 };
}

export function constantSignal(constant: number): Signal {
  return { taps: [], constant };
}

/** Σ weight × (signal read at dx, dy, dt), with like terms merged. */
export function combine(terms: readonly Term[]): Signal {
  const bySource = new Map<Source, Map<string, Tap>>();
  let constant = 0;
  for (const { signal, weight = 1, ...shift } of terms) {
    constant += weight * signal.constant;
    for (const { source, ...tap } of signal.taps) {
      const places = bySource.get(source) ?? new Map<string, Tap>();
      bySource.set(source, places);
      const [dx, dy, dt] = [
        tap.dx + (shift.dx ?? 0),
        tap.dy + (shift.dy ?? 0),
        tap.dt + (shift.dt ?? 0),
      ];
      const earlier = places.get(`${dx},${dy},${dt}`)?.weight ?? 0;
      places.set(`${dx},${dy},${dt}`, {
        source,
        dx,
        dy,
        dt,
        weight: earlier + weight * tap.weight,
      });
    }
  }
  const taps = [...bySource.values()].flatMap((places) => [...places.values()]);
  return { taps: taps.filter(({ weight }) => weight !== 0), constant };
}

export function multiply(a: Signal, b: Signal, step: Step): Signal {
  if (a.taps.length === 0) return combine([{ signal: b, weight: a.constant }]);
  if (b.taps.length === 0) return combine([{ signal: a, weight: b.constant }]);
  const ratio = a.taps[0].weight / b.taps[0].weight;
  const rest = combine([{ signal: a }, { signal: b, weight: -ratio }]);
  const scale = a.taps.reduce((most, { weight }) => Math.max(most, Math.abs(weight)), 0);
  if (a === b || rest.taps.some(({ weight }) => Math.abs(weight) > ROUNDING * scale))
    return signalOf({ kind: "product", a, b, step });
  // a follows b, as in x·(255 − x). As a square, its range and its noise are known exactly.
  const half = rest.constant / ratio / 2;
  const root = { taps: b.taps, constant: b.constant + half };
  const { taps } = combine([{ signal: multiply(root, root, step), weight: ratio }]);
  return { taps, constant: -ratio * half ** 2 };
}

/** The signals that a source reads. */
export function operandsOf(source: Source): readonly Signal[] {
  switch (source.kind) {
    case "input":
      return [];
    case "product":
      return [source.a, source.b];
    case "state":
      return [source.initial, source.next];
    case "aid":
      return source.operands;
    default:
      return [source.signal];
  }
}

/** Every source that these signals depend on, nearest first. */
export function sourcesOf(signals: readonly Signal[]): Source[] {
  const found = new Set(signals.flatMap(({ taps }) => taps.map(({ source }) => source)));
  for (const source of found) {
    for (const { taps } of operandsOf(source)) for (const tap of taps) found.add(tap.source);
  }
  return [...found];
}

/** Whether a signal is a sum of input samples with whole weights. */
export function hasWholeWeights({ taps, constant }: Signal): boolean {
  const whole = taps.every(
    ({ source, weight }) => source.kind === "input" && Number.isInteger(weight),
  );
  return whole && Number.isInteger(constant);
}
