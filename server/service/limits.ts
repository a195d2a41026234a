import { VeilcastError } from "../../web/sdk/errors.ts";

const GIB = 2 ** 30;

/** What one server gives all its clients together. */
export const LIMITS = {
  /** Sockets that have been let in. */
  connections: 256,
  /** Evaluation keys in memory, counted for each connection that uses them. */
  keyBytes: 2 * GIB,
  /** Evaluation keys on disk. */
  storedKeyBytes: 2 * GIB,
  /** Masks made ahead. A connection that finds none left goes without. */
  bankBytes: GIB,
  /** Ciphertexts kept between frames, for pipelines' history and for streams. */
  heldBytes: 4 * GIB,
  /** For a connection with no work under way. */
  idleMs: 600_000,
  /** For the frames under way at a shutdown. */
  drainMs: 25_000,
};
export type Limits = typeof LIMITS;

export function limitsOf(chosen: Partial<Limits> = {}): Limits {
  for (const [name, value] of Object.entries(chosen)) {
    if (!Object.hasOwn(LIMITS, name) || !(Number.isSafeInteger(value) && value >= 0)) {
      const names = Object.keys(LIMITS).join(", ");
      const message = `"${name}" must be one of ${names}, and a whole number of zero or more.`;
      throw new VeilcastError("bad-argument", message);
    }
  }
  return { ...LIMITS, ...chosen };
}

/** Bytes that are promised before they are allocated, so that a refusal costs nothing. */
export class Budget {
  used = 0;
  readonly #what: string;
  readonly #size: number;

  constructor(what: string, size: number) {
    this.#what = what;
    this.#size = size;
  }

  get left(): number {
    return this.#size - this.used;
  }

  /** Gives a function that returns the bytes. The signal returns them too. */
  take(bytes: number, signal?: AbortSignal): () => void {
    signal?.throwIfAborted();
    if (bytes > this.left) {
      const [needed, size] = [bytes, this.#size].map((each) => Math.ceil(each / 2 ** 20));
      throw new VeilcastError(
        bytes > this.#size ? "too-large" : "busy",
        `The server has no room for ${needed} MiB more of ${this.#what}: its limit is ${size} MiB.`,
      );
    }
    let owed = bytes;
    const giveBack = (): void => {
      this.used -= owed;
      owed = 0;
      signal?.removeEventListener("abort", giveBack);
    };
    this.used += bytes;
    signal?.addEventListener("abort", giveBack);
    return giveBack;
  }
}
