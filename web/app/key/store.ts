import { createStore, del, get, set, update } from "idb-keyval";

const NAME = "secret key";
const STORE = createStore("veilcast", "keys");

/** The remembered key's bytes, which every tab of this site shares. */
export const keyStore = {
  read: (): Promise<Uint8Array | undefined> => get(NAME, STORE),
  replace: (bytes: Uint8Array): Promise<void> => set(NAME, bytes, STORE),
  forget: (): Promise<void> => del(NAME, STORE),

  /** Stores a key unless there is one, in one transaction, and gives the one that is now stored. */
  async claim(bytes: Uint8Array): Promise<Uint8Array> {
    let stored = bytes;
    const keepFirst = (earlier?: Uint8Array): Uint8Array => {
      stored = earlier ?? bytes;
      return stored;
    };
    await update(NAME, keepFirst, STORE);
    return stored;
  },
};
