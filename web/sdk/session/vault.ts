import { Key, Preset } from "#wasm";
import { parsing } from "../errors.ts";

/** A session's secret key, under each preset in use. It outlasts the session's connections. */
export class Vault {
  /** Whether the key outlasts the session too, so that a server should keep its evaluation keys. */
  readonly lasts: boolean;
  readonly #keys = new Map<string, Key>();

  /** Wipes `stored`. With none, the key is new. */
  constructor(stored?: Uint8Array) {
    this.lasts = stored !== undefined;
    const preset = new Preset("video");
    this.#keys.set("video", stored ? restore(preset, stored) : new Key(preset));
  }

  key(name = "video"): Key {
    const key =
      this.#keys.get(name) ??
      restore(
        parsing(`The preset "${name}"`, () => new Preset(name)),
        (this.#keys.get("video") as Key).store(),
      );
    this.#keys.set(name, key);
    return key;
  }

  wipe(): void {
    for (const key of this.#keys.values()) key.free();
    this.#keys.clear();
  }
}

function restore(preset: Preset, stored: Uint8Array): Key {
  try {
    return Key.restore(preset, stored);
  } finally {
    stored.fill(0);
  }
}
