import { Cipher, type Key, KeyPieces, Preset, PublicCipher } from "#wasm";
import { claimOf } from "../credentials.ts";
import type { Accelerator } from "../gpu/accelerator.ts";
import { type Keyed, keyPieces, Offload } from "../gpu/offload.ts";
import { encodeControl } from "../protocol/control.ts";
import type { Board } from "../rtl/board.ts";
import type { Lane, Progress } from "../types.ts";
import { Credit } from "./credit.ts";
import type { Link } from "./link.ts";
import type { Vault } from "./vault.ts";
import type { Delegate } from "./work.ts";

/**
 * Pieces sent and not yet acknowledged. Many fill a fast and distant link; a few leave it, and
 * this thread, free for frames.
 */
const WINDOW = { awaited: 64, background: 2 };

/** A connection's ciphers for one preset, each under a seed that no other connection has. */
export class Keyring {
  readonly name: string;
  /** The bytes of evaluation keys that were sent, once the server has them all. */
  keyBytes = 0;
  /** Whether a job is waiting for the evaluation keys. */
  awaited = false;
  readonly #link: Link;
  readonly #report: (progress: Progress) => void;
  readonly #preset: Preset;
  readonly #key: Key;
  readonly #lasts: boolean;
  readonly #ciphers = new Map<Lane, Cipher>();
  readonly #publicCiphers = new Map<Lane, PublicCipher>();
  readonly #keyed: Keyed;
  readonly #offloads = new Map<Cipher | PublicCipher, Offload>();
  /** One more than the pieces that the server holds, once it has said. */
  readonly #acknowledged: Credit;

  constructor(
    name: string,
    vault: Vault,
    link: Link,
    accelerator: Accelerator,
    report: (progress: Progress) => void,
  ) {
    this.name = name;
    this.#link = link;
    this.#report = report;
    this.#preset = new Preset(name);
    this.#key = vault.key(name);
    this.#lasts = vault.lasts;
    this.#keyed = { accelerator, key: this.#key, preset: name, degree: this.#preset.degree };
    this.#acknowledged = new Credit(link.waits);
  }

  cipher(lane: Lane): Cipher {
    const known = this.#ciphers.get(lane);
    if (known) return known;
    const cipher = new Cipher(this.#key, lane === "live");
    this.#ciphers.set(lane, cipher);

    return cipher;
  }

  publicCipher(lane: Lane): PublicCipher {
    const cipher =
      this.#publicCiphers.get(lane) ?? new PublicCipher(this.#key.publicKey(), lane === "live");
    this.#publicCiphers.set(lane, cipher);
    return cipher;
  }

  offload(lane: Lane, isPublic: boolean): Offload {
    const sender = isPublic ? this.publicCipher(lane) : this.cipher(lane);
    const offload = this.#offloads.get(sender) ?? new Offload(this.#keyed, lane, sender, isPublic);
    this.#offloads.set(sender, offload);
    return offload;
  }

  onBoard(board: Board, lane: Lane, isPublic: boolean): Delegate {
    const publicCipher = isPublic ? this.publicCipher(lane) : undefined;
    return board.delegate(this.#key, lane, this.cipher(lane), publicCipher);
  }

  /** Makes the pieces that the server lacks, and sends them as they come to spare memory. */
  async upload(): Promise<void> {
    this.#link.waits.check();
    const [preset, seed, keep] = [this.name, [...this.cipher("boot").seed], this.#lasts];
    const claim = claimOf(this.#key, preset, this.#link.host);
    this.#link.send(encodeControl({ type: "seed", preset, seed, claim, keep }));
    const count = this.#preset.keyPieces;
    const first = Math.min(count, (await this.#acknowledged.reach(1)) - 1);
    const [pieces, total] = [new KeyPieces(this.#key), this.#preset.keyBytes(first)];
    /** The bytes up to the end of each piece made so far. */
    const ends: number[] = [];
    let reported = 0;
    const catchUp = async (acknowledged: number): Promise<void> => {
      await this.#acknowledged.reach(1 + first + acknowledged);
      if (acknowledged <= reported) return;
      reported = acknowledged;
      this.#report({ stage: "upload", done: ends[acknowledged - 1], total });
    };
    try {
      for await (const piece of keyPieces(this.#keyed, pieces, count, first)) {
        await catchUp(ends.length + 1 - (this.awaited ? WINDOW.awaited : WINDOW.background));
        const done = (ends.at(-1) ?? 0) + piece.length;
        ends.push(done);
        this.#report({ stage: "keygen", done, total });
        this.#link.send(piece);
      }
      while (reported < ends.length) await catchUp(reported + 1);
      this.keyBytes = total;
    } finally {
      pieces.free();
    }
  }

  acknowledge(pieces: number): void {
    this.#acknowledged.raise(1 + pieces);
  }

  wipe(): void {
    for (const cipher of [...this.#ciphers.values(), ...this.#publicCiphers.values()])
      cipher.free();
  }
}
