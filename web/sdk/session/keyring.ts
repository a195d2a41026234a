import { Cipher, Key, KeyPieces, Preset, PublicCipher } from "#wasm";
import { parsing } from "../errors.ts";
import type { Accelerator } from "../gpu/accelerator.ts";
import { type Keyed, keyPieces, Offload } from "../gpu/offload.ts";
import { encodeControl } from "../protocol/control.ts";
import type { Board } from "../rtl/board.ts";
import type { Lane, Progress } from "../types.ts";
import { Credit } from "./credit.ts";
import type { Link } from "./link.ts";
import type { Delegate } from "./work.ts";

/**
 * Pieces sent and not yet acknowledged. Many fill a fast and distant link; a few leave it, and
 * this thread, free for frames.
 */
const WINDOW = { awaited: 64, background: 2 };

/** A connection's secrets for one preset. They last as long as the connection does. */
export class Keyring {
  readonly name: string;
  readonly degree: number;
  /** The bytes of evaluation keys that the server has, once it has them all. */
  keyBytes = 0;
  /** Whether a job is waiting for the evaluation keys. */
  awaited = false;
  readonly #link: Link;
  readonly #report: (progress: Progress) => void;
  readonly #preset: Preset;
  readonly #key: Key;
  readonly #ciphers = new Map<Lane, Cipher>();
  readonly #publicCiphers = new Map<Lane, PublicCipher>();
  readonly #keyed: Keyed;
  readonly #offloads = new Map<Cipher | PublicCipher, Offload>();
  readonly #acknowledged: Credit;
  /** The bytes up to the end of each piece made so far. */
  readonly #ends: number[] = [];

  constructor(
    name: string,
    link: Link,
    accelerator: Accelerator,
    report: (progress: Progress) => void,
  ) {
    this.name = name;
    this.#link = link;
    this.#report = report;
    this.#preset = parsing(`The preset "${name}"`, () => new Preset(name));
    this.degree = this.#preset.degree;
    this.#key = new Key(this.#preset);
    this.#keyed = { accelerator, key: this.#key, preset: name, degree: this.degree };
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

  /** Makes the evaluation keys and sends them as they come, so that they are never all in memory. */
  async upload(): Promise<void> {
    await this.#acknowledged.reach(0);
    const seed = [...this.cipher("boot").seed];
    this.#link.send(encodeControl({ type: "seed", preset: this.name, seed }));
    const [pieces, count] = [new KeyPieces(this.#key), this.#preset.keyPieces];
    const total = this.#preset.keyBytes();
    let [made, reported] = [0, 0];
    const catchUp = async (acknowledged: number): Promise<void> => {
      await this.#acknowledged.reach(acknowledged);
      if (acknowledged <= reported) return;
      reported = acknowledged;
      this.#report({ stage: "upload", done: this.#ends[acknowledged - 1], total });
    };
    try {
      for await (const piece of keyPieces(this.#keyed, pieces, count)) {
        const window = this.awaited ? WINDOW.awaited : WINDOW.background;
        await catchUp(this.#ends.length + 1 - window);
        made += piece.length;
        this.#ends.push(made);
        this.#report({ stage: "keygen", done: made, total });
        this.#link.send(piece);
      }
      while (reported < count) await catchUp(reported + 1);
      this.keyBytes = made;
    } finally {
      pieces.free();
    }
  }

  acknowledge(pieces: number): void {
    this.#acknowledged.raise(pieces);
  }

  wipe(): void {
    for (const secret of [...this.#ciphers.values(), ...this.#publicCiphers.values(), this.#key])
      secret.free();
  }
}
