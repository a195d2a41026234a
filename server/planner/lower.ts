import type { Signal, Source, Tap } from "../language/signal.ts";
import type { Builder, Register } from "./builder.ts";
import { complex } from "./complex.ts";
import { type Halo, haloOf, sourceHalo } from "./halo.ts";
import { Noise } from "./noise.ts";
import { add, multiply, type Value, weigh } from "./value.ts";

/**
 * Writes the operations that compute a signal from the frame. Rotations only go forwards, so every
 * result lies in the slot of its window's top left sample.
 */
export function lower(builder: Builder, signal: Signal, frame: Value, stride: number): Value {
  const lowered = new Map<Source, Value>();

  function ofSource(source: Source): Value {
    if (source.kind === "input") return frame;
    const [{ a, b }, halo] = [source, sourceHalo(source)];
    const value =
      lowered.get(source) ?? multiply(builder, ofSignal(a, halo), ofSignal(b, halo), a === b);
    lowered.set(source, value);
    return value;
  }

  function ofSignal({ taps, constant }: Signal, halo: Halo): Value {
    const filtered = [...new Set(taps.map(({ source }) => source))].map((source) => {
      const inner = sourceHalo(source);
      const forwards = taps
        .filter((tap) => tap.source === source)
        .map((tap) => ({
          ...tap,
          dx: tap.dx + halo.left - inner.left,
          dy: tap.dy + halo.top - inner.top,
        }));
      return filter(builder, ofSource(source), forwards, stride);
    });
    const sum = filtered.length > 0 ? add(builder, filtered) : zero(builder, frame);
    return {
      ...sum,
      offset: sum.offset + constant,
      low: sum.low + constant,
      high: sum.high + constant,
    };
  }

  return ofSignal(signal, haloOf(signal));
}

/** Rows cost the most to reach, so they are rotated once and shared; columns follow by Horner's rule. */
function filter(builder: Builder, value: Value, taps: readonly Tap[], stride: number): Value {
  const { factors, sum } = weigh(
    taps.map(({ dx, dy, weight }) => ({ value, weight, offset: dy * stride + dx })),
  );
  const rows = new Map<number, Register>();
  let [row, above] = [value.register, 0];
  for (const dy of distinct(taps.map(({ dy }) => dy))) {
    [row, above] = [builder.rotate(row, (dy - above) * stride), dy];
    rows.set(dy, row);
  }
  const columns = distinct(taps.map(({ dx }) => dx));
  const register = columns.reduceRight<Register | undefined>((rest, dx, at) => {
    const terms = taps.flatMap((tap, k) =>
      tap.dx === dx ? [[rows.get(tap.dy) as Register, complex(factors[k])] as const] : [],
    );
    const column = builder.combine(rest === undefined ? terms : [...terms, [rest, complex(1)]]);
    return builder.rotate(column, dx - (columns[at - 1] ?? 0));
  }, undefined);
  return { ...sum, register: register as Register };
}

function zero(builder: Builder, frame: Value): Value {
  const register = builder.subtract(frame.register, frame.register);
  return { register, scale: frame.scale, offset: 0, low: 0, high: 0, noise: Noise.NONE };
}

function distinct(numbers: readonly number[]): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}
