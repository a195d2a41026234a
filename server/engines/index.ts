import { availableParallelism } from "node:os";
import { VeilcastError } from "../../web/sdk/errors.ts";
import { maskPlan } from "../planner/boot/mask.ts";
import type { Scheme } from "../scheme.ts";
import type { Engine, Log } from "./engine.ts";
import type { EngineName } from "./offered.ts";
import { openfheKind } from "./openfhe/kind.ts";
import { shutDown, WorkerPool } from "./pool.ts";
import { gpuKind, nativeKind } from "./rust/kind.ts";

/** Starts an engine on every core, unless told how many. */
export async function startEngine(
  name: EngineName,
  scheme: Scheme,
  cores = availableParallelism(),
  log?: Log,
): Promise<WorkerPool> {
  const [kind, workers] =
    name === "openfhe"
      ? [await openfheKind(scheme), cores]
      : [name === "native" ? nativeKind(scheme, cores) : await gpuKind(scheme, cores), 1];
  return new WorkerPool({ name, kind, workers, log, preload: maskPlan(scheme).program });
}

export type EngineStarter = (scheme: Scheme) => Engine | Promise<Engine>;

/** An engine for each preset, started when it is needed. The live lane never needs one. */
export class Engines {
  readonly #start: EngineStarter;
  readonly #started = new Map<Scheme, Promise<Engine>>();
  #closed = false;

  constructor(start: EngineStarter) {
    this.#start = start;
  }

  for(scheme: Scheme): Promise<Engine> {
    if (this.#closed) return Promise.reject(shutDown());
    const engine = this.#started.get(scheme) ?? this.#attempt(scheme);
    this.#started.set(scheme, engine);
    return engine;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(
      [...this.#started.values()].map(async (engine) => (await engine).close()),
    );
  }

  /** A start that failed is tried again by the next job. */
  #attempt(scheme: Scheme): Promise<Engine> {
    return Promise.resolve(scheme)
      .then(this.#start)
      .catch((cause: unknown) => {
        this.#started.delete(scheme);
        throw VeilcastError.from(cause, "engine-failed", "The server's engine could not start");
      });
  }
}
