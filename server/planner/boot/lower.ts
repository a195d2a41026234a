import {
  operandsOf,
  type Signal,
  type Source,
  type SourceOf,
  signalOf,
  sourcesOf,
  type Tap,
} from "../../language/signal.ts";
import type { Step } from "../../language/step.ts";
import { NO_NOISE, Noise, total } from "../analysis/noise.ts";
import { widened } from "../analysis/ranges.ts";
import type { Reach } from "../analysis/reach.ts";
import { delay, type Wire } from "../flow.ts";
import type { Task } from "../task.ts";
import { distance, type Tiled } from "../tiling.ts";
import { applyFunction } from "./chebyshev.ts";
import { type Circuit, OutOfLevels } from "./circuit.ts";
import { toCoefficients } from "./coefficients.ts";
import type { Exchange } from "./exchange.ts";
import type { Weighted } from "./filter.ts";
import { spanOf } from "./finish.ts";
import { sumOver } from "./numbers.ts";
import { limbsOf, packed, type Value } from "./value.ts";

/** Running state whose update is not yet written. */
interface Loop {
  source: SourceOf<"state">;
  /** The cause that stands for the error that the state carries from frame to frame. */
  name: string;
  initial: Noise;
  /** Writes the update's way back, and gives its error. */
  close(next: Value): Noise;
}

/** Writes the operations that compute signals. */
export class Lowering {
  readonly #task: Task;
  readonly #tiled: Tiled;
  readonly #circuit: Circuit;
  readonly #exchange: Exchange;
  readonly #sources = new Map<Source, Value[]>();
  readonly #signals = new Map<Signal, Map<string, Value>>();
  readonly #loops: Loop[] = [];
  readonly #carried = new Map<string, Noise>();

  constructor(task: Task, tiled: Tiled, circuit: Circuit, exchange: Exchange) {
    this.#task = task;
    this.#tiled = tiled;
    this.#circuit = circuit;
    this.#exchange = exchange;
  }

  /** A signal, placed at the first sample of a window of this reach. */
  ofSignal(signal: Signal, reach: Reach | undefined, step: Step): Value {
    const placed = this.#signals.get(signal) ?? new Map<string, Value>();
    const key = JSON.stringify(reach);
    const value = placed.get(key) ?? this.#filtered(signal, reach, step, (tap) => this.#ofTap(tap));
    this.#signals.set(signal, placed.set(key, value));
    return value;
  }

  /**
   * A result that is clamped to 255. Past that, a square's error no longer matters: the square
   * grows faster than its error does.
   */
  ofClamped(signal: Signal, reach: Reach | undefined, step: Step): Value {
    const room = Math.max(255, 257 - this.#task.ranges.of(signal).low);
    return this.#filtered(signal, reach, step, (tap) => {
      const [{ source, weight }, value] = [tap, this.#ofTap(tap)];
      if (source.kind !== "product" || source.a !== source.b || weight < 0) return value;
      const root = this.ofSignal(source.a, this.#task.reaches.ofSource(source), source.step);
      const relevant = Math.sqrt(value.low + room / weight);
      if (relevant ** 2 >= value.high) return value;
      return { ...value, noise: this.#circuit.product(root, root, relevant).noise };
    });
  }

  /** Writes every state's update, and works out the error that each carries. */
  closeLoops(): void {
    // Writing one update can find further state.
    const fed: Noise[] = [];
    for (const { source, close } of this.#loops) {
      fed.push(close(this.ofSignal(source.next, this.#task.reaches.ofSource(source), source.step)));
    }
    // The errors depend on each other, and are solved for one at a time.
    for (const [at, { source, name, initial }] of this.#loops.entries()) {
      const [update, start] = [this.settled(fed[at]), this.settled(initial)];
      const gain = update.gainOf(name) + start.gainOf(name);
      if (gain >= 1)
        throw source.step.fault("never forgets an error in its state, so errors would pile up");
      const repeats =
        1 +
        total(
          sourcesOf([signalOf(source)])
            .flatMap(operandsOf)
            .map(oldest),
        );
      const own = update.substitute(name, NO_NOISE).accumulated(gain, repeats);
      this.#carried.set(name, Noise.sum([own, start.substitute(name, NO_NOISE)]));
    }
  }

  /** An error, with that of every state put in. A state's own may name later ones, never earlier. */
  settled(noise: Noise): Noise {
    return [...this.#carried].reduce(
      (sum, [name, carried]) => sum.substitute(name, carried),
      noise,
    );
  }

  #filtered(
    signal: Signal,
    outer: Reach | undefined,
    step: Step,
    read: (tap: Tap) => Value,
  ): Value {
    const terms = signal.taps.map((tap): Weighted => {
      const inner = this.#task.reaches.ofSource(tap.source);
      const moved = inner &&
        outer && { ...distance(this.#tiled, tap, inner, outer), dx: tap.dx, dy: tap.dy };
      return { value: read(tap), weight: tap.weight, ...moved };
    });
    return naming(step, () => this.#circuit.sum(terms, signal.constant));
  }

  #ofTap({ source, dt }: Tap): Value {
    const ages = this.#sources.get(source) ?? [naming(source.step, () => this.#lowered(source))];
    this.#sources.set(source, ages);
    // A batch carries its earlier frames with it.
    if (this.#tiled.batch > 1) return ages[0];
    ages[dt] ??= this.#delayed(ages[0], dt);
    return ages[dt];
  }

  #delayed(value: Value, frames: number): Value {
    const { builder } = this.#circuit;
    const stored = builder.output("store", packed(builder, value).parts[0]);
    return {
      ...value,
      parts: [builder.input("load", delay(stored, frames), limbsOf(builder, value))],
    };
  }

  #lowered(source: Source): Value {
    const { reaches, ranges } = this.#task;
    const operand = (signal: Signal): Value =>
      this.ofSignal(signal, reaches.ofSource(source), source.step);
    switch (source.kind) {
      case "input":
        return this.#exchange.feed(source);
      case "product":
        return this.#circuit.product(operand(source.a), operand(source.b));
      case "map":
        return applyFunction(
          this.#circuit,
          source,
          operand(source.signal),
          widened(ranges.of(source.signal)),
        );
      case "aid":
        return this.#exchange.aid(source, source.operands.map(operand));
      case "state":
        return this.#state(source, operand(source.initial));
      case "sum": {
        const { reach, grid } = reaches.view([source.signal], source.over);
        const value = this.ofSignal(source.signal, reach, source.step);
        return sumOver(this.#circuit, value, grid, this.#tiled.layout.tiles);
      }
    }
  }

  /** State waits in coefficients, and is bootstrapped in every frame. */
  #state(source: SourceOf<"state">, initial: Value): Value {
    const circuit = this.#circuit;
    const encoding = circuit.linear(widened(this.#task.ranges.ofSource(source)));
    const exported = (value: Value): { wire: Wire<Uint8Array>; noise: Noise } =>
      toCoefficients(
        circuit.builder,
        { ...value, low: encoding.low, high: encoding.high },
        spanOf(encoding),
      );
    const first = exported(initial);
    const { wire, close } = this.#exchange.flow.state(first.wire, !source.isNumber);
    const name = `state ${this.#loops.length}`;
    this.#loops.push({
      source,
      name,
      initial: first.noise,
      close(value) {
        const next = exported(value);
        close(next.wire);
        return next.noise;
      },
    });
    const value = circuit.boot(wire, encoding);
    return { ...value, noise: Noise.sum([value.noise, Noise.of(name, "unknown", 1)]) };
  }
}

function naming(step: Step, lower: () => Value): Value {
  try {
    return lower();
  } catch (error) {
    throw error instanceof OutOfLevels
      ? step.fault("needs more levels than lie between two bootstraps")
      : error;
  }
}

function oldest({ taps }: Signal): number {
  return taps.reduce((most, { dt }) => Math.max(most, dt), 0);
}
