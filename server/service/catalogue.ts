import { LRUCache } from "lru-cache";
import { VeilcastError } from "../../web/sdk/errors.ts";
import type { Shape } from "../../web/sdk/protocol/limits.ts";
import type { PipelineInfo } from "../../web/sdk/types.ts";
import type { Pipeline } from "../language/pipeline.ts";
import { type Plan, plan } from "../planner/plan.ts";
import type { Scheme } from "../scheme.ts";

/** Plans are kept so that workers, which know a program by its identity, load it once. */
const KEPT_PLANS = 8;

/** The pipelines on offer, and their recent plans. */
export class Catalogue {
  readonly #scheme: Scheme;
  readonly #pipelines: Map<string, Pipeline>;
  readonly #plans = new LRUCache<string, Plan>({ max: KEPT_PLANS });

  constructor(scheme: Scheme, pipelines: readonly Pipeline[]) {
    this.#scheme = scheme;
    this.#pipelines = new Map(pipelines.map((pipeline) => [pipeline.name, pipeline]));
  }

  list(): PipelineInfo[] {
    return [...this.#pipelines.values()].map(({ name, description }) => ({ name, description }));
  }

  plan(job: Shape & { pipeline: string; lane?: string }): Plan {
    const { pipeline: name, width, height, channels, lane = "boot" } = job;
    const pipeline = this.#pipelines.get(name);
    if (!pipeline) {
      const offered = [...this.#pipelines.keys()].join(", ");
      throw new VeilcastError(
        "unknown-pipeline",
        `There is no pipeline "${name}". This server offers ${offered}.`,
      );
    }
    if (lane !== "boot") throw new VeilcastError("cannot-plan", `There is no lane "${lane}".`);
    const key = JSON.stringify([name, width, height, channels]);
    const made = this.#plans.get(key) ?? plan(this.#scheme, pipeline, { width, height, channels });
    this.#plans.set(key, made);
    return made;
  }
}
