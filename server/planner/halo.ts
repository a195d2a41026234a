import type { Signal, Source } from "../language/signal.ts";

/** How far a result reaches into the frame, in each direction. */
export interface Halo {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

const NONE: Halo = { left: 0, top: 0, right: 0, bottom: 0 };
const known = new WeakMap<Source, Halo>();

export function haloOf(...signals: Signal[]): Halo {
  return signals
    .flatMap(({ taps }) => taps)
    .reduce((halo, { source, dx, dy }) => {
      const inner = sourceHalo(source);
      return {
        left: Math.max(halo.left, inner.left - dx),
        top: Math.max(halo.top, inner.top - dy),
        right: Math.max(halo.right, inner.right + dx),
        bottom: Math.max(halo.bottom, inner.bottom + dy),
      };
    }, NONE);
}

export function sourceHalo(source: Source): Halo {
  const halo = known.get(source) ?? (source.kind === "input" ? NONE : haloOf(source.a, source.b));
  known.set(source, halo);
  return halo;
}
