/** One term of a filter: a source read `dx` to the right and `dy` below, times a weight. */
export interface Tap {
  source: Source;
  dx: number;
  dy: number;
  weight: number;
}

/** A value at every pixel. Linear steps merge into one sum, so ranges through them stay exact. */
export interface Signal {
  taps: readonly Tap[];
  constant: number;
}

/** What a sum cannot express. Sources are compared by identity. */
export type Source = { kind: "input" } | { kind: "product"; a: Signal; b: Signal };

export function signalOf(source: Source): Signal {
  return { taps: [{ source, dx: 0, dy: 0, weight: 1 }], constant: 0 };
}

export function constantSignal(constant: number): Signal {
  return { taps: [], constant };
}

/** Σ weight × (signal read at dx, dy), with like terms merged. */
export function combine(
  terms: readonly { signal: Signal; weight: number; dx?: number; dy?: number }[],
): Signal {
  const bySource = new Map<Source, Map<string, Tap>>();
  let constant = 0;
  for (const { signal, weight, dx = 0, dy = 0 } of terms) {
    constant += weight * signal.constant;
    for (const { source, ...tap } of signal.taps) {
      const places = bySource.get(source) ?? new Map<string, Tap>();
      bySource.set(source, places);
      const [x, y] = [tap.dx + dx, tap.dy + dy];
      const earlier = places.get(`${x},${y}`)?.weight ?? 0;
      places.set(`${x},${y}`, { source, dx: x, dy: y, weight: earlier + weight * tap.weight });
    }
  }
  const taps = [...bySource.values()].flatMap((places) => [...places.values()]);
  return { taps: taps.filter(({ weight }) => weight !== 0), constant };
}

export function multiply(a: Signal, b: Signal): Signal {
  if (a.taps.length === 0) return combine([{ signal: b, weight: a.constant }]);
  if (b.taps.length === 0) return combine([{ signal: a, weight: b.constant }]);
  return signalOf({ kind: "product", a, b });
}
