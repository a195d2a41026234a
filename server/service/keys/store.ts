import type { FastifyBaseLogger } from "fastify";
import { LRUCache } from "lru-cache";
import { parsing, VeilcastError } from "../../../web/sdk/errors.ts";
import type { KeySet } from "../../engines/engine.ts";
import type { Scheme } from "../../scheme.ts";
import { Budget, type Limits } from "../limits.ts";
import { type Piece, Shelf, setName, sha256 } from "./shelf.ts";

/** Keys that are not on disk wait this long for a lost connection, and this many bytes of them. */
const LINGER = { ttl: 120_000, maxSize: 2 ** 29, ttlAutopurge: true };

interface Held {
  pieces: Piece[];
  users: number;
  onDisk: boolean;
  /** Its work on the disk, in order. It never rejects. */
  disk: Promise<void>;
}

/** One connection's use of a key set, which other connections with the same claim share. */
export interface KeyLease {
  /** The pieces that this connection need not send. */
  readonly count: number;
  /** Nothing until all are there. */
  readonly keys: KeySet | undefined;
  /** Resolves once the piece is stored. */
  add(message: Uint8Array): Promise<void>;
}

/** Evaluation keys, found by a claim that only their owner can make. */
export class KeyStore {
  readonly memory: Budget;
  readonly #shelf: Shelf;
  readonly #log: FastifyBaseLogger;
  readonly #inUse = new Map<string, Held>();
  readonly #lingering = new LRUCache<string, Held>(LINGER);

  constructor(folder: string, limits: Limits, log: FastifyBaseLogger) {
    this.memory = new Budget("evaluation keys", limits.keyBytes);
    this.#shelf = new Shelf(folder, limits.storedKeyBytes, (set) => this.#inUse.has(set));
    this.#log = log;
  }

  /** The lease ends with the signal, whose reason says whether the client may come back. */
  async lease(
    scheme: Scheme,
    { claim, keep }: { claim: string; keep: boolean },
    signal: AbortSignal,
  ): Promise<KeyLease> {
    signal.throwIfAborted();
    const giveBack = this.memory.take(scheme.keyBytes);
    const name = setName(scheme.name, claim);
    const held = this.#hold(name, keep);
    signal.addEventListener("abort", async () => {
      // Its reads and writes still take memory, and must not meet those of the next to come.
      await held.disk;
      giveBack();
      if (--held.users > 0) return;
      this.#inUse.delete(name);
      const size = held.pieces.reduce((sum, { message }) => sum + message.length, 0);
      if (!held.onDisk && size > 0 && signal.reason?.code === "connection-lost")
        this.#lingering.set(name, held, { size });
    });
    await held.disk;

    const total = scheme.ring.keyPieces;
    let [count, keys] = [held.pieces.length, undefined as KeySet | undefined];
    return {
      get count() {
        return count;
      },
      get keys() {
        if (count === total) keys ??= { pieces: held.pieces.map(({ message }) => message) };
        return keys;
      },
      add: (message) => {
        parsing("A key piece", () => scheme.ring.keyPiece(message, count));
        return this.#add(name, held, count++, { message, hash: sha256(message) });
      },
    };
  }

  #hold(name: string, keep: boolean): Held {
    const known = this.#inUse.get(name) ?? this.#lingering.get(name);
    const held = known ?? { pieces: [], users: 0, onDisk: keep, disk: Promise.resolve() };
    this.#lingering.delete(name);
    this.#inUse.set(name, held);
    held.users++;
    if (!known) this.#onDisk(name, held, () => this.#load(name, held));
    return held;
  }

  async #load(name: string, held: Held): Promise<void> {
    const { pieces, damaged } = await this.#shelf.read(name);
    if (damaged) this.#log.warn({ file: damaged }, "a stored key is damaged; its owner resends it");
    held.pieces = pieces;
  }

  #add(name: string, held: Held, index: number, piece: Piece): Promise<void> {
    if (index === held.pieces.length) {
      held.pieces.push(piece);
      this.#onDisk(name, held, () => this.#shelf.write(name, index, piece));
    } else if (held.pieces[index].hash !== piece.hash) {
      throw new VeilcastError("bad-message", "A key piece differs from the one already held.");
    }
    return held.disk;
  }

  /** After a failure of the disk, the keys serve from memory. */
  #onDisk(name: string, held: Held, work: () => Promise<void>): void {
    held.disk = held.disk
      .then(() => (held.onDisk ? work() : undefined))
      .catch(async ({ message }: Error) => {
        held.onDisk = false;
        this.#log.error({ reason: message }, "cannot store keys; their owner will send them again");
        await this.#shelf.remove(name).catch(() => {});
      });
  }
}
