import type { Program } from "../../planner/program.ts";
import type { KeySet } from "../engine.ts";
import { programParts } from "./job.ts";
import { type Bundle, byHash, type Store } from "./store.ts";

/** Puts a server's key sets and programs where workers can fetch them by hash. */
export class Library {
  readonly #store: Store;
  readonly #bundles = new WeakMap<KeySet | Program, Promise<Bundle>>();
  readonly #uploads = new Map<string, Promise<void>>();
  /** Connections with one lasting key have equal sets. */
  readonly #owners = new Map<string, Set<KeySet>>();
  readonly #forgotten = new WeakSet<KeySet>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Uploads it unless Valkey has it. */
  async offer(thing: KeySet | Program): Promise<Bundle> {
    const parts = (): readonly Uint8Array[] =>
      "pieces" in thing ? thing.pieces : programParts(thing);
    if (!this.#bundles.has(thing)) this.#bundles.set(thing, byHash(parts()));
    const bundle = await (this.#bundles.get(thing) as Promise<Bundle>);
    const { name } = bundle;
    if ("pieces" in thing) {
      if (this.#forgotten.has(thing)) throw new Error("The keys were forgotten.");
      this.#owners.set(name, (this.#owners.get(name) ?? new Set<KeySet>()).add(thing));
    }
    const upload = async (): Promise<void> => {
      try {
        if (!(await this.#store.renew(bundle))) await this.#store.put(name, parts());
      } finally {
        this.#uploads.delete(name);
      }
    };
    if (!this.#uploads.has(name)) this.#uploads.set(name, upload());
    await this.#uploads.get(name);
    return bundle;
  }

  /** Another server that uses the same keys will upload them again. */
  async forget(keys: KeySet): Promise<void> {
    this.#forgotten.add(keys);
    const { name } = (await this.#bundles.get(keys)) ?? {};
    if (name === undefined) return;
    await this.#uploads.get(name)?.catch(() => {});
    const owners = this.#owners.get(name);
    if (!owners?.delete(keys) || owners.size > 0) return;
    this.#owners.delete(name);
    this.#store.drop(name);
  }
}
