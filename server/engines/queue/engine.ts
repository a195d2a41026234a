import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { VeilcastError } from "../../../web/sdk/errors.ts";
import type { PresetName } from "../../scheme.ts";
import type { Engine, KeySet, Outcome, Task } from "../engine.ts";
import { Keeper, type Made, type Place } from "../keeper.ts";
import { shutDown } from "../pool.ts";
import {
  BEAT_MS,
  type JobData,
  type JobNews,
  type JobResult,
  MOST_STALLS,
  queueName,
  type Success,
  URGENCIES,
} from "./job.ts";
import { Library } from "./library.ts";
import type { Link } from "./link.ts";
import { type Bundle, EXPIRY_MS } from "./store.ts";
import { Ticket } from "./ticket.ts";

/** How often a task is sent before the queue is blamed, and the growth of the pause between. */
const [MOST_TRIES, PAUSE_MS] = [5, 250];
/** For finished jobs whose server has died. */
const AGE = { age: EXPIRY_MS / 1000 };
/** How long a server that is closing waits to take its jobs back. */
const TIDY_MS = 1000;

export interface QueueEngineOptions {
  name: string;
  preset: PresetName;
  link: Link;
  /** The tasks that all workers together run at once. */
  lanes(): number;
  /** Why no task can run now, if none can. */
  obstacle(): VeilcastError | undefined;
  /** How long an obstacle may last before tasks fail. */
  patienceMs: number;
}

/** Outputs that were left in Valkey, so that a mask goes from one worker straight to the next. */
interface Shelved extends Place {
  bundle: Bundle;
  check(): Promise<void>;
}

/** An engine whose workers are behind BullMQ. It can send any job again, so Valkey need save none. */
export class QueueEngine implements Engine {
  readonly name: string;
  readonly #options: QueueEngineOptions;
  readonly #queues: Queue<JobData, JobResult>[];
  readonly #library: Library;
  readonly #keeper = new Keeper<Shelved>((task) => this.#make(task));
  /** Each client's, in order of arrival. */
  readonly #tickets = new Map<KeySet, Set<Ticket>>();
  readonly #errands = new Set<Promise<unknown>>();
  readonly #timer = setInterval(() => this.#beat(), BEAT_MS).unref();
  #blockedMs = 0;
  #closed = false;

  constructor(options: QueueEngineOptions) {
    const { name, link } = options;
    this.#options = options;
    this.name = name;
    this.#library = new Library(link.store);
    const defaultJobOptions = { removeOnComplete: AGE, removeOnFail: AGE };
    this.#queues = URGENCIES.map((urgency) =>
      new Queue<JobData, JobResult>(queueName(name, urgency), {
        ...link.bull,
        defaultJobOptions,
      }).on("error", link.report),
    );
  }

  get concurrency(): number {
    return Math.max(1, this.#options.lanes());
  }

  run(task: Task): Promise<Outcome> {
    return this.#keeper.run(task);
  }

  hurry(task: Task): void {
    for (const ticket of this.#tickets.get(task.keys) ?? [])
      if (ticket.task === task) ticket.ring();
  }

  forget(keys: KeySet): void {
    this.#keeper.forget(keys);
    this.#inBackground(this.#library.forget(keys));
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#timer);
    for (const ticket of this.#all()) ticket.end(shutDown());
    const tidied = async (): Promise<void> => {
      while (this.#errands.size > 0) await Promise.all(this.#errands);
      await Promise.all(this.#queues.map((queue) => queue.close()));
    };
    await Promise.race([tidied(), sleep(TIDY_MS, undefined, { ref: false })]);
  }

  /** An ended task is answered at once, though its commands may be waiting out an outage. */
  async #make(task: Task): Promise<Made<Shelved>> {
    if (this.#closed) throw shutDown();
    const [{ keys, signal }, ticket] = [task, new Ticket(task)];
    signal?.throwIfAborted();
    const tickets = this.#tickets.get(keys) ?? new Set();
    this.#tickets.set(keys, tickets.add(ticket));
    try {
      return await new Promise((resolve, reject) => {
        ticket.signal.addEventListener("abort", () => reject(ticket.signal.reason));
        // A signal takes the same listener only once, however many tasks share it.
        signal?.addEventListener("abort", this.#endAborted, { once: true });
        this.#inBackground(this.#persist(ticket).then(resolve, reject));
      });
    } finally {
      tickets.delete(ticket);
      if (tickets.size === 0) this.#tickets.delete(keys);
      for (const other of tickets) if (other.filed === undefined) other.ring();
    }
  }

  readonly #endAborted = (): void => {
    for (const ticket of this.#all())
      if (ticket.task.signal?.aborted) ticket.end(ticket.task.signal.reason);
  };

  async #persist(ticket: Ticket): Promise<Made<Shelved>> {
    for (let tries = 0; ; ) {
      await Promise.all(this.#keeper.placesOf(ticket.task).map((place) => place.check()));
      await this.#keeper.restore(ticket.task);
      while (!this.#hasRoom(ticket)) await ticket.bell();
      ticket.filed = ticket.task.urgency;
      try {
        const made = await this.#send(ticket, this.#queues[ticket.filed]);
        if (made) return made;
      } catch (error) {
        if (ticket.signal.aborted || error instanceof VeilcastError) throw error;
        this.#options.link.report(error as Error);
        if (++tries === MOST_TRIES)
          throw VeilcastError.from(error, "engine-failed", "The server's queue failed");
      } finally {
        ticket.filed = undefined;
      }
      await sleep(PAUSE_MS * tries);
    }
  }

  /**
   * A queue is served in order, so a client may have on it only enough to keep the workers busy.
   * That is fair among the clients of all servers, and none can starve.
   */
  #hasRoom(ticket: Ticket): boolean {
    const { keys, urgency } = ticket.task;
    const rivals = [...(this.#tickets.get(keys) ?? [])].filter(({ filed }) => filed === urgency);
    return rivals.length <= this.concurrency;
  }

  /** One BullMQ job, which leaves nothing behind. Gives nothing if it is to change queues. */
  async #send(
    ticket: Ticket,
    queue: Queue<JobData, JobResult>,
  ): Promise<Made<Shelved> | undefined> {
    const [{ link }, { task }, id] = [this.#options, ticket, randomUUID()];
    const [inputs, outputs] = [`${id}-in`, `${id}-out`];
    const stopListening = await link.listen<JobNews>(id, ({ done, ended }) => {
      if (done !== undefined) task.onProgress?.(done);
      if (ended) ticket.ring();
    });
    let [result, made]: [Success?, Made<Shelved>?] = [];
    try {
      ticket.signal.throwIfAborted();
      const data = { ...(await this.#upload(task, inputs)), outputs };
      ticket.signal.throwIfAborted();
      await queue.add("task", data, { jobId: id });
      result = await follow(ticket, queue, id, link);
      if (!result) return undefined;
      const { ms, outputs: bundle } = result;
      const given = task.keep
        ? { outputs: Array(bundle.parts).fill(new Uint8Array()), place: this.#shelved(bundle) }
        : { outputs: await link.store.get(bundle) };
      ticket.signal.throwIfAborted();
      task.onProgress?.(1);
      made = { ...given, ms };
      return made;
    } finally {
      stopListening();
      if (!result) link.say(id, { cancelled: true });
      // BullMQ removes no job that a worker holds. That one fails, and goes with age.
      this.#inBackground(queue.remove(id));
      link.store.drop(inputs);
      if (!made?.place) link.store.drop(outputs);
    }
  }

  async #upload(task: Task, name: string): Promise<Omit<JobData, "outputs">> {
    const { preset, link } = this.#options;
    const [program, keys] = await Promise.all(
      [task.program, task.keys].map((thing) => this.#library.offer(thing)),
    );
    await link.store.put(name, task.inputs);
    const inputs = task.inputs.map((input, at): [string, number] => {
      const kept = this.#keeper.find(input);
      return kept ? [kept.place.bundle.name, kept.output] : [name, at];
    });
    return { preset, program, keys, inputs };
  }

  #shelved(bundle: Bundle): Shelved {
    const { store } = this.#options.link;
    let expiry = performance.now() + EXPIRY_MS;
    return {
      bundle,
      isLost: () => performance.now() > expiry,
      free: () => store.drop(bundle.name),
      async check() {
        const isThere = await store.renew(bundle).catch(() => false);
        expiry = isThere ? performance.now() + EXPIRY_MS : 0;
      },
    };
  }

  /** News can be missed, and a Valkey that has restarted sends none of the jobs that it lost. */
  #beat(): void {
    const { obstacle, patienceMs } = this.#options;
    const reason = obstacle();
    this.#blockedMs = reason ? this.#blockedMs + BEAT_MS : 0;
    for (const ticket of this.#all()) {
      if (this.#blockedMs > patienceMs) ticket.end(reason);
      else ticket.ring();
    }
  }

  #all(): Ticket[] {
    return [...this.#tickets.values()].flatMap((tickets) => [...tickets]);
  }

  #inBackground(work: Promise<unknown>): void {
    const errand: Promise<unknown> = work
      .catch(this.#options.link.report)
      .then(() => this.#errands.delete(errand));
    this.#errands.add(errand);
  }
}

/** Waits for a job's end. Gives nothing if it took the job back, for being more urgent now. */
async function follow(
  ticket: Ticket,
  queue: Queue<JobData, JobResult>,
  id: string,
  link: Link,
): Promise<Success | undefined> {
  for (;;) {
    await ticket.bell();
    const job = await queue.getJob(id);
    if (!job) throw new Error("Valkey no longer has the job");
    if (job.finishedOn) {
      if (job.stalledCounter > MOST_STALLS) {
        const message = `A frame's work was lost with ${job.stalledCounter} workers in turn.`;
        throw new VeilcastError("engine-failed", message);
      }
      if (!job.returnvalue) throw new Error(job.failedReason);
      if ("outputs" in job.returnvalue) return job.returnvalue;
      throw new VeilcastError("engine-failed", job.returnvalue.failure);
    }
    const { urgency } = ticket.task;
    if (urgency === ticket.filed) continue;
    if (!job.processedOn && (await queue.remove(id))) return undefined;
    link.say(id, { urgency });
  }
}
