import { LRUCache } from "lru-cache";
import * as v from "valibot";
import { VeilcastError } from "../../web/sdk/errors.ts";
import { MAX_BATCH, type Shape } from "../../web/sdk/protocol/limits.ts";
import { Lane } from "../../web/sdk/protocol/manifest.ts";
import type { PipelineInfo } from "../../web/sdk/types.ts";
import { builtInPipelines } from "../language/built-in.ts";
import type { Pipeline } from "../language/pipeline.ts";
import { type Plan, plan } from "../planner/plan.ts";
import { loadScheme, type Scheme } from "../scheme.ts";

/** Plans are kept so that workers, which know a program by its identity, load it once. */
const KEPT_PLANS = 8;

export interface Order extends Shape {
  pipeline: string;
  lane?: string;
  batch?: number;
  clientAided?: boolean;
  publicKey?: boolean;
}

/** The pipelines on offer, and their recent plans. */
export class Catalogue {
  readonly #offers: Map<string, { pipeline: Pipeline; scheme: Scheme }>;
  readonly #plans = new LRUCache<string, Plan>({ max: KEPT_PLANS });

  private constructor(offers: readonly { pipeline: Pipeline; scheme: Scheme }[]) {
    this.#offers = new Map(offers.map((offer) => [offer.pipeline.name, offer]));
  }

  /** The built-in pipelines and these, which replace any of the same name. */
  static async of(pipelines: readonly Pipeline[] = []): Promise<Catalogue> {
    const offers = [...builtInPipelines, ...pipelines].map(async (pipeline) => ({
      pipeline,
      scheme: await loadScheme(pipeline.preset),
    }));
    return new Catalogue(await Promise.all(offers));
  }

  list(): PipelineInfo[] {
    return [...this.#offers.values()].map(
      ({ pipeline: { name, description, inputs, range, preset, source } }) => ({
        name,
        description,
        inputs,
        range,
        preset,
        source,
      }),
    );
  }

  pipeline(name: string): Pipeline {
    return this.#offer(name).pipeline;
  }

  plan(order: Order): Plan {
    const { pipeline: name, width, height, channels, lane, clientAided, publicKey } = order;
    const offer = this.#offer(name);
    if (lane !== undefined && !v.is(Lane, lane))
      throw new VeilcastError("cannot-plan", `There is no lane "${lane}".`);
    const batch = Math.min(order.batch ?? 1, MAX_BATCH.frames);
    const request = { width, height, channels, lane, batch, publicKey };
    const key = JSON.stringify([name, request]);
    const made = this.#plans.get(key) ?? plan(offer.scheme, offer.pipeline, request);
    this.#plans.set(key, made);
    if (made.manifest.rounds.length > 0 && !clientAided) {
      throw new VeilcastError(
        "needs-client-aid",
        `The pipeline "${name}" has steps that the client takes. Allow them with the option clientAided, or --client-aided.`,
      );
    }
    return made;
  }

  #offer(name: string): { pipeline: Pipeline; scheme: Scheme } {
    const offer = this.#offers.get(name);
    if (offer) return offer;
    const offered = [...this.#offers.keys()].join(", ");
    throw new VeilcastError(
      "unknown-pipeline",
      `There is no pipeline "${name}". This server offers ${offered}.`,
    );
  }
}
