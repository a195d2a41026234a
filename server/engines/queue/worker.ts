import { randomUUID } from "node:crypto";
import { type Job, Worker } from "bullmq";
import { LRUCache } from "lru-cache";
import { VeilcastError } from "../../../web/sdk/errors.ts";
import { maskPlan } from "../../planner/boot/mask.ts";
import type { Program } from "../../planner/program.ts";
import { loadScheme, type Scheme } from "../../scheme.ts";
import type { Engine, KeySet, Log, Task, Urgency } from "../engine.ts";
import { type EngineStarter, Engines } from "../index.ts";
import { parseAddress } from "./address.ts";
import {
  BEAT_MS,
  type JobData,
  type JobNews,
  type JobResult,
  MOST_STALLS,
  PRESENCE,
  programFrom,
  programParts,
  queueName,
  URGENCIES,
} from "./job.ts";
import { Link } from "./link.ts";
import { type Bundle, byHash, EXPIRY_MS } from "./store.ts";

/** A dead worker's jobs go to others once its locks lapse. BullMQ's defaults take up to a minute. */
const TIMING = {
  lockDuration: 10_000,
  lockRenewTime: 2000,
  stalledInterval: 1000,
  maxStalledCount: MOST_STALLS,
  runRetryDelay: 1000,
};
/** The key sets and programs that stay fetched. */
const CACHE = { maxSize: 2 ** 31, ttl: EXPIRY_MS, ttlAutopurge: true, updateAgeOnGet: true };
const PROGRESS_MS = 200;

interface Fetched {
  value: Promise<KeySet | Program>;
  release?(): void;
}

/** Takes jobs off the queue, and runs them on an engine of this machine. */
export class QueueWorker {
  /** Resolves once it can take jobs. */
  readonly joined: Promise<unknown>;
  readonly #link: Link;
  readonly #engines: Engines;
  readonly #takers: Worker<JobData, JobResult>[];
  readonly #timer: NodeJS.Timeout;
  readonly #maskHashes = new Map<Scheme, Promise<Bundle>>();
  readonly #fetched = new LRUCache<string, Fetched>({
    ...CACHE,
    dispose: ({ release }) => release?.(),
  });

  /** The default preset's engine starts first, so that a worker that cannot compute takes no job. */
  static async start(url: string, log: Log, start: EngineStarter): Promise<QueueWorker> {
    const [address, engines] = [parseAddress(url), new Engines(start)];
    const engine = await engines.for(await loadScheme());
    return new QueueWorker(new Link(address, log), engines, engine);
  }

  private constructor(link: Link, engines: Engines, { name, concurrency }: Engine) {
    this.#link = link;
    this.#engines = engines;
    // It takes a full load of each urgency, and its engine runs the most urgent.
    this.#takers = URGENCIES.map((urgency) => {
      const taker = new Worker<JobData, JobResult>(
        queueName(name, urgency),
        (job, _, lockLost) => this.#process(job, urgency, lockLost),
        { ...link.bull, ...TIMING, concurrency },
      );
      const ended = (job?: Job): void => link.say(String(job?.id), { ended: true });
      return taker
        .on("completed", ended)
        .on("failed", ended)
        .on("lockRenewalFailed", (ids) => {
          for (const id of ids) taker.cancelJob(id, "its lock was lost");
        })
        .on("error", link.report);
    });
    const presence = { id: randomUUID(), engine: name, lanes: concurrency };
    const beat = (): void => link.say(PRESENCE, presence);
    this.#timer = setInterval(beat, BEAT_MS);
    this.joined = Promise.all(this.#takers.map((taker) => taker.waitUntilReady())).then(beat);
    this.joined.catch(link.report);
  }

  /** Finishes the jobs that it has, unless there is no Valkey to give them to. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all(this.#takers.map((taker) => taker.close(!this.#link.isUp)));
    this.#link.close();
    await this.#engines.close();
  }

  async #process(job: Job<JobData>, urgency: Urgency, lockLost?: AbortSignal): Promise<JobResult> {
    const [link, id, cancel] = [this.#link, job.id as string, new AbortController()];
    const { signal } = cancel;
    const abort = (): void => cancel.abort(new Error("The job was called off"));
    lockLost?.addEventListener("abort", abort);
    let lastProgress = performance.now();
    const onProgress = (done: number): void => {
      if (performance.now() - lastProgress < PROGRESS_MS) return;
      lastProgress = performance.now();
      link.say(id, { done });
    };
    const task = { urgency, signal, onProgress };
    const stopListening = await link.listen<JobNews>(id, (news) => {
      task.urgency = news.urgency ?? task.urgency;
      if (news.cancelled) abort();
    });
    try {
      const scheme = await loadScheme(job.data.preset);
      const engine = await this.#engines.for(scheme);
      const given = await this.#gather(job.data, scheme, engine);
      const { outputs, ms } = await engine.run(Object.assign(task, given));
      signal.throwIfAborted();
      return { outputs: await link.store.put(job.data.outputs, outputs), ms };
    } catch (error) {
      if (error instanceof VeilcastError && error.code === "engine-failed")
        return { failure: error.message };
      throw error;
    } finally {
      stopListening();
    }
  }

  async #gather(
    data: JobData,
    scheme: Scheme,
    engine: Engine,
  ): Promise<Pick<Task, "program" | "keys" | "inputs">> {
    // The engine has the mask's program loaded already.
    const mask = maskPlan(scheme).program;
    if (!this.#maskHashes.has(scheme)) this.#maskHashes.set(scheme, byHash(programParts(mask)));
    const isMask = (await this.#maskHashes.get(scheme))?.name === data.program.name;
    const [inputs, program, keys] = await Promise.all([
      Promise.all(data.inputs.map(([name, at]) => this.#link.store.part(name, at))),
      isMask ? mask : this.#fetch(data.program, programFrom),
      this.#fetch<KeySet>(
        data.keys,
        (pieces) => ({ pieces }),
        (keys) => engine.forget(keys),
      ),
    ]);
    return { inputs, program, keys };
  }

  /** The same hash gives the same object, which is how an engine knows what it has loaded. */
  #fetch<T extends KeySet | Program>(
    bundle: Bundle,
    build: (parts: Uint8Array[]) => T,
    forget?: (value: T) => void,
  ): Promise<T> {
    const { name, bytes } = bundle;
    const known = this.#fetched.get(name);
    if (known) return known.value as Promise<T>;
    const value = this.#link.store.get(bundle).then(async (parts) => {
      if ((await byHash(parts)).name !== name) {
        this.#link.store.drop(name);
        throw new Error("A key set or a program does not match its hash");
      }
      return build(parts);
    });
    value.catch(() => this.#fetched.delete(name));
    const release = (): void => void value.then(forget, () => {});
    this.#fetched.set(name, { value, release }, { size: bytes + 1 });
    return value;
  }
}
