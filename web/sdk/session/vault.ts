import { Key, Preset } from "#wasm";
import { restoreKey } from "../stored-key.ts";

/** A session's secret key, under each preset in use. It outlasts the session's connections. */
export class Vault {
  /** Whether the key outlasts the session too, so that a server should keep its evaluation keys. */
  readonly lasts: boolean;
  readonly #keys = new Map<string, Key>();

  /** Wipes `stored`. With none, the key is new. */
  constructor(stored?: Uint8Array) {
    this.lasts = stored !== undefined;
    this.#keys.set("video", stored ? restoreKey(stored) : new Key(new Preset("video")));
  }

  key(name = "video"): Key {
    const key = this.#keys.get(name) ?? restoreKey((this.#keys.get("video") as Key).store(), name);
    this.#keys.set(name, key);
    return key;
  }

  wipe(): void {
    for (const key of this.#keys.values()) key.free();
    this.#keys.clear();
  }
}
