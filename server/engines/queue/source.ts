import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { VeilcastError } from "../../../web/sdk/errors.ts";
import type { Scheme } from "../../scheme.ts";
import type { EngineSource } from "../choice.ts";
import type { Engine, Log } from "../engine.ts";
import { type EngineName, engineNames, type OfferedEngine } from "../offered.ts";
import { parseAddress } from "./address.ts";
import { QueueEngine } from "./engine.ts";
import { BEAT_MS, PRESENCE, type Presence } from "./job.ts";
import { Link } from "./link.ts";

/** A worker that is silent for this long is not counted. */
const SILENCE_MS = 5 * BEAT_MS;
/** Long enough to hear from every worker. */
const ROLL_CALL_MS = 3 * BEAT_MS;
/** How long frames wait for Valkey, or for a first worker, to come back. */
const PATIENCE_MS = 60_000;

/** A server's end of the queue: the engines that workers offer there. */
export class QueueSource implements EngineSource {
  readonly #link: Link;
  readonly #patienceMs: number;
  readonly #workers = new LRUCache<string, Presence>({ max: 2 ** 14, ttl: SILENCE_MS });
  readonly #rollCall = sleep(ROLL_CALL_MS, undefined, { ref: false });

  constructor(url: string, log: Log, patienceMs = PATIENCE_MS) {
    this.#link = new Link(parseAddress(url), log);
    this.#patienceMs = patienceMs;
    void this.#link.listen<Presence>(PRESENCE, (worker) => this.#workers.set(worker.id, worker));
  }

  get trouble(): VeilcastError | undefined {
    return this.#link.isUp ? undefined : new VeilcastError("busy", "The queue cannot be reached.");
  }

  async offered(): Promise<OfferedEngine[]> {
    await this.#rollCall;
    return engineNames.flatMap((name) => {
      const { length } = this.#running(name);
      const description = `${length} worker${length > 1 ? "s" : ""} on a queue`;
      return length > 0 ? [{ name, description }] : [];
    });
  }

  async start(name: EngineName, scheme: Scheme): Promise<Engine> {
    const obstacle = (): VeilcastError | undefined => this.trouble ?? this.#absence(name);
    const end = performance.now() + ROLL_CALL_MS;
    while (obstacle() && performance.now() < end) await sleep(50);
    if (obstacle()) throw obstacle();
    return new QueueEngine({
      name,
      preset: scheme.name,
      link: this.#link,
      lanes: () => this.#running(name).reduce((sum, { lanes }) => sum + lanes, 0),
      obstacle,
      patienceMs: this.#patienceMs,
    });
  }

  async close(): Promise<void> {
    this.#link.close();
  }

  #running(name: string): Presence[] {
    return [...this.#workers.values()].filter(({ engine }) => engine === name);
  }

  #absence(name: string): VeilcastError | undefined {
    if (this.#running(name).length > 0) return undefined;
    const others = engineNames.filter((other) => this.#running(other).length > 0);
    const offer = others.length > 0 ? ` It has workers for ${others.join(", ")}.` : "";
    return new VeilcastError("busy", `The queue has no worker for the engine ${name}.${offer}`);
  }
}
