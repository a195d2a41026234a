import { type KeySet, type Task, Urgency } from "./engine.ts";

/** The time that each client has had of an engine. Being idle earns no credit. */
export class Shares {
  readonly #used = new WeakMap<KeySet, number>();
  /** The least that any contender has had, which is where a newcomer starts. */
  #floor = 0;

  of(client: KeySet): number {
    return Math.max(this.#used.get(client) ?? 0, this.#floor);
  }

  charge(client: KeySet, ms: number): void {
    this.#used.set(client, this.of(client) + ms);
  }

  /** Takes all unfinished tasks. Masks made ahead contend only while no frame waits. */
  update(tasks: readonly Task[]): void {
    const awaited = tasks.filter(({ urgency }) => urgency !== Urgency.maskAhead);
    const shares = (awaited.length > 0 ? awaited : tasks).map(({ keys }) => this.of(keys));
    if (shares.length > 0) this.#floor = shares.reduce((a, b) => Math.min(a, b));
  }
}
