import { createRequire } from "node:module";
import { Redis } from "ioredis";
import { LRUCache } from "lru-cache";
import type { Log } from "../engine.ts";
import type { Address } from "./address.ts";
import { Store } from "./store.ts";

const { version } = createRequire(import.meta.url)("#package");

const CONNECTION = {
  // Commands wait out an outage, as BullMQ's workers require.
  maxRetriesPerRequest: null,
  retryStrategy: (tries: number) => Math.min(100 * tries, 1000),
  // A peer that vanishes sends no reset. This is three times an idle BullMQ worker's longest wait.
  socketTimeout: 15_000,
};

/** One process's connections to Valkey. They come back by themselves. */
export class Link {
  /** The options that every BullMQ queue and worker takes. */
  readonly bull: { connection: Redis; prefix: string };
  readonly store: Store;
  readonly #log: Log;
  readonly #control: Redis;
  /** Apart, so that no lock's renewal waits behind a key set. */
  readonly #bulk: Redis;
  readonly #subscriber: Redis;
  readonly #listeners = new Map<string, Set<(news: never) => void>>();
  readonly #reported = new LRUCache<string, true>({ max: 64, ttl: 60_000 });
  #closed = false;

  constructor(address: Address, log: Log) {
    this.#log = log;
    [this.#control, this.#bulk, this.#subscriber] = Array.from({ length: 3 }, () =>
      new Redis({ ...address, ...CONNECTION }).on("error", this.report),
    );
    // Releases may differ in their forms, and channels, unlike keys, are common to all databases.
    const prefix = `veilcast-${version}-${address.db}`;
    this.bull = { connection: this.#control, prefix };
    this.store = new Store(this.#bulk, prefix);
    // Each BullMQ queue and worker listens to it.
    this.#control.setMaxListeners(64).on("ready", () => {
      this.#reported.clear();
      log.info({ host: address.host, port: address.port }, "the queue is connected");
    });
    this.#subscriber.on("message", (channel, text) => {
      try {
        for (const listener of this.#listeners.get(channel) ?? [])
          listener(JSON.parse(text) as never);
      } catch (error) {
        this.report(error as Error);
      }
    });
  }

  get isUp(): boolean {
    return [this.#control, this.#bulk, this.#subscriber].every(({ status }) => status === "ready");
  }

  /** Logs each complaint once a minute, and only its words: an error can hold a command's arguments. */
  readonly report = ({ message, code }: Error & { code?: string }): void => {
    const reason = message || String(code);
    if (this.#closed || this.#reported.has(reason)) return;
    this.#reported.set(reason, true);
    this.#log.warn({ reason }, "trouble with the queue");
  };

  /** During an outage it says nothing, since stale news would pile up. */
  say(channel: string, news: object): void {
    if (this.isUp)
      this.#control.publish(this.#named(channel), JSON.stringify(news)).catch(this.report);
  }

  /** Gives a function that stops listening. */
  async listen<News>(channel: string, listener: (news: News) => void): Promise<() => void> {
    const name = this.#named(channel);
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    await this.#subscriber.subscribe(name).catch(this.report);
    return () => {
      if (!listeners.delete(listener) || listeners.size > 0) return;
      this.#listeners.delete(name);
      this.#subscriber.unsubscribe(name).catch(this.report);
    };
  }

  /** What has been written is still sent. */
  close(): void {
    this.#closed = true;
    for (const redis of [this.#control, this.#bulk, this.#subscriber]) redis.disconnect();
  }

  #named(channel: string): string {
    return `${this.bull.prefix}:${channel}`;
  }
}
