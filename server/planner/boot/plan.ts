import type { Signal } from "../../language/signal.ts";
import type { Step, StepError } from "../../language/step.ts";
import { Noise } from "../analysis/noise.ts";
import { middle } from "../analysis/ranges.ts";
import {
  chooseWidths,
  type ErrorModel,
  isFeasible,
  leastError,
  type Widths,
} from "../analysis/widths.ts";
import { after, type Context, type Wire } from "../flow.ts";
import { type Goal, type LanePlan, type Task, turnOf } from "../task.ts";
import type { Tiled } from "../tiling.ts";
import { type Care, Circuit } from "./circuit.ts";
import { type Exported, toCoefficients } from "./coefficients.ts";
import { Exchange } from "./exchange.ts";
import { dependencies, link } from "./link.ts";
import { Lowering } from "./lower.ts";
import { maskPlan } from "./mask.ts";
import { packNumbers } from "./numbers.ts";
import { TUNING } from "./tuning.ts";
import type { Value } from "./value.ts";

/** Shares of the allowed error for a fitted function, and the amplitudes to go with them. */
const EFFORTS = [
  { share: 1 / 3, amplitude: 1 },
  { share: 1 / 12, amplitude: 0.8 },
  { share: 1 / 64, amplitude: 0.66 },
];

/** The plan with the fewest bootstraps that keeps a goal, or else the reason that none does. */
export function planBoot(task: Task, tiled: Tiled, goal: Goal): LanePlan | StepError {
  const { phaseScales, amplitude } = TUNING[task.scheme.name];
  const attempts: Attempt[] = [];
  for (const effort of EFFORTS) {
    const fitAccuracy = effort.share * goal.accuracy;
    const care = {
      amplitude: effort.amplitude * amplitude,
      fitAccuracy,
      weightAccuracy: fitAccuracy / 32,
    };
    const tried: Attempt[] = [];
    for (const phaseScale of phaseScales) {
      tried.push(new Attempt(task, tiled, goal, { ...care, phaseScale }));
      if (tried[tried.length - 1].refreshes === 0) break;
    }
    // The sort is stable, so a tie goes to the finest scale.
    const best = tried
      .toSorted((a, b) => a.refreshes - b.refreshes)
      .find((attempt) => attempt.isFeasible);
    if (best) return best.plan();
    attempts.push(tried[0]);
  }
  return attempts[attempts.length - 1].blame();
}

/** One lowering of a pipeline. */
class Attempt {
  /** Bootstraps other than those of what the client sends. */
  readonly refreshes: number;
  readonly #task: Task;
  readonly #goal: Goal;
  readonly #circuit: Circuit;
  readonly #exchange: Exchange;
  readonly #lowering: Lowering;
  readonly #values: Value[];
  readonly #models: (ErrorModel & { step: Step })[];
  #widths: Widths | undefined;

  constructor(task: Task, tiled: Tiled, goal: Goal, care: Care) {
    const { scheme, graph, form, reach } = task;
    [this.#task, this.#goal] = [task, goal];
    this.#circuit = new Circuit(scheme, care);
    this.#exchange = new Exchange(this.#circuit, task, goal.accuracy);
    this.#lowering = new Lowering(task, tiled, this.#circuit, this.#exchange);
    this.#values = graph.results.map(({ signal, step }) =>
      form === "bytes"
        ? this.#lowering.ofClamped(signal, reach, step)
        : this.#lowering.ofSignal(signal, reach, step),
    );
    this.#lowering.closeLoops();

    const { builder } = this.#circuit;
    const exported =
      form === "numbers"
        ? this.#exportNumbers()
        : this.#values.map((value, at) => toCoefficients(builder, value, goal.results[at].span));
    const wires = (form === "numbers" ? exported.slice(0, 1) : exported).map(({ wire }) => wire);
    const { flow } = this.#exchange;
    const place = { pass: Math.max(flow.lastPass, after(wires).pass), perTile: form !== "numbers" };
    const count = ({ layout, tile }: Context): number =>
      place.perTile ? layout.results(tile) : exported.length;
    for (const wire of wires)
      this.#exchange.reply(wire, place, count, () => this.#widths as Widths);

    const results = exported.map(({ noise }, at) => {
      const { span, limit } = goal.results[at];
      return {
        noise,
        span,
        limit,
        secretWeight: scheme.ring.mainWeight,
        step: graph.results[at].step,
      };
    });
    this.#models = [...results, ...this.#exchange.compared].map((model) => ({
      ...model,
      noise: this.#lowering.settled(model.noise),
    }));
    const { program } = maskPlan(scheme);
    this.refreshes = [...dependencies(builder, flow.roots)].filter(
      (item) => (item as Wire).program === program,
    ).length;
  }

  get isFeasible(): boolean {
    return this.#models.every((model) => isFeasible(model, this.#task.scheme.ring.finestRounding));
  }

  plan(): LanePlan {
    const { flow, feeds, rounds, leastUploadBits, aidWidths } = this.#exchange;
    this.#widths = chooseWidths(
      this.#models,
      this.#task.scheme.ring.finestRounding,
      leastUploadBits,
    ) as Widths;
    this.#exchange.setFeedBits(this.#widths.up);
    link(this.#circuit.builder, flow.roots);
    // A reply's turn is zero at the middle of its value's range.
    const decodings = this.#goal.results.map(({ low, span }, at) => {
      const centre = middle(this.#values[at]);
      // Numbers share one reply, and so one origin.
      const start = this.#task.form === "numbers" ? centre - span / 2 : low;
      return { origin: turnOf((centre - start) / span), span, low: start };
    });
    return {
      flow,
      feeds,
      rounds,
      decodings,
      widths: this.#widths,
      models: this.#models.slice(0, this.#values.length),
      depth: Math.max(...this.#values.map(({ depth }) => depth)),
      aidWidths,
    };
  }

  /** Follows the error back from the result, to the step at which it last grew too large. */
  blame(): StepError {
    const most = this.#task.scheme.ring.finestRounding;
    const model = this.#models.find((model) => !isFeasible(model, most)) as ErrorModel & {
      step: Step;
    };
    const errorOf = (signal: Signal, step: Step): number => {
      const { noise } = this.#lowering.ofSignal(signal, this.#task.reaches.ofAll([signal]), step);
      return leastError({ ...model, noise: this.#lowering.settled(noise), span: 0 }, most);
    };
    let [step, error, inherited] = [model.step, leastError(model, most), 0];
    for (;;) {
      const errors = step.operands.map((operand) =>
        Math.max(...this.#lowered(operand).map((signal) => errorOf(signal, operand))),
      );
      inherited = Math.max(0, ...errors);
      // Before a step that scales down, errors are in other units than the limit.
      if (inherited < model.limit || inherited > 1.01 * error) break;
      const worst = step.operands[errors.indexOf(inherited)];
      // An input is no step of the definition's.
      if (worst.operands.length === 0) break;
      [step, error] = [worst, inherited];
    }
    const usual =
      error > 1.01 * inherited && inherited > 0
        ? "it magnifies the noise of encryption"
        : `the preset "${this.#task.scheme.name}" is not that exact`;
    const cause = this.#circuit.remarks.get(step) ?? usual;
    const [found, limit] = [error, model.limit].map((n) => Number(n.toPrecision(3)));
    const remedy = this.#task.scheme.name === "deep" ? "" : ', or the preset "deep"';
    return step.fault(
      `can be off by ${found}, past the limit of ${limit}: ${cause}. Try a wider tolerance${remedy}`,
    );
  }

  #lowered({ signals }: Step): readonly Signal[] {
    return this.#task.graph.stacked ? signals.slice(0, 1) : signals;
  }

  #exportNumbers(): Exported[] {
    const spans = this.#goal.results.map(({ span }) => span);
    const all = packNumbers(this.#circuit, this.#values, spans);
    const { wire, noise } = toCoefficients(this.#circuit.builder, all, 1);
    return this.#values.map((value, at) => ({
      wire,
      noise: Noise.sum([value.noise, { noise, factor: spans[at] }]),
    }));
  }
}
