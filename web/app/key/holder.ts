import { SecretKey } from "veilcast";
import { keyStore } from "./store.ts";

/**
 * The key that outlasts a connection, once the user has needed one. Until then each connection makes
 * its own. It emits `change` for any news, and `key` too if what is connected must start again.
 */
export class KeyHolder extends EventTarget {
  /** Settles once a remembered key has been read. It rejects if that key is damaged. */
  readonly restored: Promise<void>;
  /** The same, but never rejects. */
  readonly loaded: Promise<unknown>;
  readonly #otherTabs = new BroadcastChannel("veilcast key");
  #key?: SecretKey;
  #fingerprint?: string;
  #isRemembered = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor() {
    super();
    this.restored = this.#inTurn(async () => {
      // A browser that keeps no site data has no key to give.
      const bytes = await keyStore.read().catch(() => undefined);
      this.#isRemembered = bytes !== undefined;
      if (bytes) await this.#hold(await SecretKey.fromBytes(bytes), false);
    });
    this.loaded = this.#queue;
    // Another tab never changes this one's key, only whether that is the one remembered.
    this.#otherTabs.onmessage = ({ data: remembered }) =>
      this.#inTurn(async () => {
        this.#isRemembered = remembered !== undefined && remembered === this.#fingerprint;
      });
  }

  get key(): SecretKey | undefined {
    return this.#key;
  }

  get fingerprint(): string | undefined {
    return this.#fingerprint;
  }

  get isRemembered(): boolean {
    return this.#isRemembered;
  }

  /** The key, which is made now if there is none. */
  need(): Promise<SecretKey> {
    return this.#inTurn(async () => this.#key ?? this.#hold(await SecretKey.generate()));
  }

  /**
   * Stores this tab's key. A tab with none takes up one that another tab has stored, but a tab
   * with its own neither loses it nor overwrites the other: it gives false.
   */
  remember(): Promise<boolean> {
    return this.#inTurn(async () => {
      const own = (this.#key ?? (await SecretKey.generate())).toBytes();
      const stored = await keyStore.claim(own);
      if (!this.#key) await this.#hold(await SecretKey.fromBytes(stored));
      else if (indexedDB.cmp(stored, own) !== 0) return false;
      this.#announce(true);
      return true;
    });
  }

  /** Deletes the stored key. This tab keeps its copy, so that a slip can be undone. */
  forget(): Promise<void> {
    return this.#inTurn(async () => {
      await keyStore.forget();
      this.#announce(false);
    });
  }

  /** Uses this key from now on, and in place of the remembered one if that is this tab's. */
  adopt(key: SecretKey): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#isRemembered) await keyStore.replace(key.toBytes());
      await this.#hold(key);
      if (this.#isRemembered) this.#announce(true);
    });
  }

  async #hold(key: SecretKey, isNews = true): Promise<SecretKey> {
    const { fingerprint } = await key.publicKey();
    if (fingerprint === this.#fingerprint) return key;
    [this.#key, this.#fingerprint] = [key, fingerprint];
    if (isNews) this.dispatchEvent(new Event("key"));
    return key;
  }

  #announce(isRemembered: boolean): void {
    this.#isRemembered = isRemembered;
    this.#otherTabs.postMessage(isRemembered ? this.#fingerprint : undefined);
  }

  /** One change at a time, so that quick clicks cannot leave the store and the switch apart. */
  #inTurn<T>(change: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(change).finally(() => this.dispatchEvent(new Event("change")));
    this.#queue = done.catch(() => {});
    return done;
  }
}
