import { encodeControl } from "../../web/sdk/protocol/control.ts";
import type { Layout } from "../../web/sdk/protocol/layout.ts";
import { type Outcome, Urgency } from "../engines/engine.ts";
import { maskPlan } from "../planner/boot/mask.ts";
import type { Context, Stage, Upload, Wire } from "../planner/flow.ts";
import { layoutOf, type Plan } from "../planner/plan.ts";
import { effortOf, type Program } from "../planner/program.ts";
import type { Client } from "./client.ts";
import type { Metrics } from "./metrics.ts";
import type { Outbox } from "./outbox.ts";

type Values = Map<Wire, Promise<unknown>>;

/** A ciphertext that a batch waits for: one of the manifest's feeds, or else the client's aid. */
export interface Need {
  tile: number;
  feed?: number;
  count: number;
  bits: number;
}

/** Runs one accepted job's plan, batch after batch. */
export class Runner {
  readonly plan: Plan;
  readonly #client: Client;
  readonly #outbox: Outbox;
  readonly #metrics: Metrics;
  /** The most tiles under way. Waiting for one of them is what holds a fast client back. */
  readonly #limit: number;
  readonly #underWay: Promise<unknown>[] = [];
  readonly #memories = new Map<object, unknown[][]>();
  #batches = 0;

  constructor(plan: Plan, client: Client, outbox: Outbox, limit: number, metrics: Metrics) {
    this.#metrics = metrics;
    this.plan = plan;
    this.#client = client;
    this.#outbox = outbox;
    this.#limit = limit;
  }

  /** Yields each ciphertext that it needs, and ends once all its work has begun. */
  async *batch(frames: number): AsyncGenerator<Need, void, Upload> {
    const { scheme, stages } = this.plan;
    const layout = layoutOf(this.plan, frames);
    const { cost, contextOf } = this.#contexts(layout, frames);
    const [ofFrame, ofTiles]: [Values, Values[]] = [new Map(), []];
    for (const stage of stages) {
      for (let tile = 0; tile < (stage.perTile ? layout.tiles : 1); tile++) {
        await this.#underWay.at(-this.#limit);
        ofTiles[tile] ??= new Map();
        const values = stage.perTile ? ofTiles[tile] : ofFrame;
        const count = stage.perTile ? layout.samples(tile) : scheme.degree;
        for (const [at, wire] of stage.uploads.entries()) {
          const feed = wire.pass === 0 ? at : undefined;
          values.set(wire, Promise.resolve(yield { tile, feed, count, bits: wire.bits as number }));
        }
        // Only the stage that takes a mask reads it.
        const masks: Outcome[] = [];
        this.#start(stage, values, ofFrame, contextOf(tile, masks), () => {
          for (const { kept } of masks) kept?.free();
        });
      }
    }
    const done = this.#underWay.at(-1) ?? Promise.resolve();
    void this.#outbox.post(done.then(cost));
  }

  #start(
    { wires, spent }: Stage,
    values: Values,
    ofFrame: Values,
    context: Context,
    onDone: () => void,
  ): void {
    const started = wires.map((wire) => {
      const inputs = wire.inputs.map(
        (input) => (input.perTile ? values : ofFrame).get(input) as Promise<unknown>,
      );
      const value = wire.start?.(inputs, context) as Promise<unknown>;
      values.set(wire, value);
      return value;
    });
    for (const wire of spent) if (wire.perTile) values.delete(wire);
    const done = Promise.all([...started, this.#underWay.at(-1)]).then(() => {
      onDone();
      void this.#underWay.shift();
    });
    done.catch((error: unknown) => this.#outbox.fail(error));
    this.#underWay.push(done);
  }

  /** `contextOf` adds the masks that its context gives to a list. */
  #contexts(
    layout: Layout,
    frames: number,
  ): {
    contextOf(tile: number, masks: Outcome[]): Context;
    cost(): Uint8Array;
  } {
    const [client, outbox, batch] = [this.#client, this.#outbox, this.#batches++];
    const times = { prepareMs: 0, finishMs: 0 };
    const progress = outbox.meter(() => this.#effort(layout));
    const maskProgram = (): Program => maskPlan(this.plan.scheme).program;
    const contextOf = (tile: number, masks: Outcome[]): Context => ({
      layout,
      batch,
      tile,
      keys: () => client.keys,
      memory: <T>(owner: object, tile: number): T[] => {
        const tiles = this.#memories.get(owner) ?? [];
        this.#memories.set(owner, tiles);
        tiles[tile] ??= [];
        return tiles[tile] as T[];
      },
      async run(program, inputs) {
        const isMask = program === maskProgram();
        const outcome = await client.run({
          program,
          inputs,
          keep: isMask,
          urgency: isMask ? Urgency.awaitedMask : Urgency.reply,
          onProgress: progress(effortOf(program)),
        });
        if (isMask) masks.push(outcome);
        times[isMask ? "prepareMs" : "finishMs"] += outcome.ms;
        return outcome.outputs;
      },
      async mask(counter) {
        const onProgress = progress(effortOf(maskProgram()));
        const outcome = await client.mask(counter, onProgress);
        onProgress(1);
        masks.push(outcome);
        times.prepareMs += outcome.ms;
        return outcome.outputs;
      },
      timed(work) {
        const start = performance.now();
        const result = work();
        times.finishMs += performance.now() - start;
        return result;
      },
      reply: (make) => outbox.reply(make),
    });
    const [metrics, { lane }] = [this.#metrics, this.plan.manifest];
    const stopTimer = metrics.batchSeconds.startTimer({ lane });
    const cost = (): Uint8Array => {
      stopTimer();
      metrics.frames.inc({ lane }, frames);
      metrics.work.inc({ stage: "prepare" }, times.prepareMs / 1000);
      metrics.work.inc({ stage: "finish" }, times.finishMs / 1000);
      return encodeControl({
        type: "cost",
        prepareMs: hundredths(times.prepareMs),
        finishMs: hundredths(times.finishMs),
      });
    };
    return { contextOf, cost };
  }

  #effort(layout: Layout): number {
    const mask = effortOf(maskPlan(this.plan.scheme).program);
    return this.plan.stages.reduce((sum, { perTile, uploads, wires }) => {
      const once = wires.reduce(
        (sum, { program }) => sum + (program ? effortOf(program) : 0),
        uploads.length * mask,
      );
      return sum + once * (perTile ? layout.tiles : 1);
    }, 0);
  }
}

function hundredths(value: number): number {
  return Math.round(100 * value) / 100;
}
