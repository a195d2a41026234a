import { Key, KeyPieces, Preset, PublicCipher } from "#wasm";
import { fingerprintOf } from "./credentials.ts";
import { parsing, VeilcastError } from "./errors.ts";
import { isBytes, MAX_MESSAGE_BYTES, MAX_SEALED_SAMPLES } from "./protocol/limits.ts";
import { restoreKey } from "./stored-key.ts";
import { loadWasm } from "./wasm.ts";
import { Workspace } from "./workspace.ts";

export { type ErrorCode, VeilcastError } from "./errors.ts";

/** A key of the `video` preset. It lives in Wasm memory, and is wiped when it is collected. */
export class SecretKey {
  readonly #key: Key;
  /** A copy to encrypt and decrypt with, which makes it 600 KB larger. */
  readonly #working = new Workspace(() => restoreKey(this.#key.store()));

  private constructor(key: Key) {
    this.#key = key;
  }

  static async generate(): Promise<SecretKey> {
    await loadWasm();
    return new SecretKey(new Key(new Preset("video")));
  }

  /** The key that `toBytes` gave. Damaged bytes are refused. */
  static async fromBytes(bytes: Uint8Array): Promise<SecretKey> {
    const copy = new Uint8Array(checked(bytes, MAX_MESSAGE_BYTES));
    await loadWasm();
    try {
      return new SecretKey(restoreKey(copy));
    } catch (error) {
      throw VeilcastError.from(error, "bad-key", "This is not a usable secret key");
    }
  }

  /** The whole secret: whoever has these bytes can decrypt all that the key ever covered. */
  toBytes(): Uint8Array<ArrayBuffer> {
    return this.#key.store() as Uint8Array<ArrayBuffer>;
  }

  /** What a server needs for the boot lane. `connect` sends these by itself. */
  async evaluationKeys(): Promise<EvaluationKeys> {
    const [maker, length] = [new KeyPieces(this.#key), new Preset("video").keyPieces];
    try {
      return new EvaluationKeys(Array.from({ length }, (_, index) => maker.piece(index)));
    } finally {
      maker.free();
    }
  }

  /** Encrypts 8-bit samples at 12 bits each, under a fresh seed. */
  async encrypt(pixels: Uint8Array | Uint8ClampedArray): Promise<Uint8Array> {
    return this.#working.get().seal(checked(pixels, MAX_SEALED_SAMPLES));
  }

  /** The key with which others can encrypt for this one. It is the same every time. */
  publicKey(): Promise<PublicKey> {
    return PublicKey.fromBytes(this.#key.publicKey());
  }

  /** Gives back what either key's `encrypt` took. Under another key the samples are noise. */
  async decrypt(bytes: Uint8Array): Promise<Uint8Array> {
    const sealed = checked(bytes, 2 * MAX_SEALED_SAMPLES);
    return parsing("The ciphertext", () => this.#working.get().open(sealed));
  }
}

/** It encrypts for a secret key's owner, and can decrypt nothing. */
export class PublicKey {
  /** Forty hexadecimal digits, by which a camera knows this key from any other. */
  readonly fingerprint: string;
  readonly #bytes: Uint8Array;
  readonly #cipher = new Workspace(() => new PublicCipher(this.#bytes, false));

  private constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    try {
      this.#cipher.get();
    } catch (error) {
      throw VeilcastError.from(error, "bad-key", "This is not a usable public key");
    }
    this.fingerprint = fingerprintOf(bytes);
  }

  /** Take these bytes from the key's owner, and never on a server's word. */
  static async fromBytes(bytes: Uint8Array): Promise<PublicKey> {
    const copy = new Uint8Array(checked(bytes, MAX_MESSAGE_BYTES));
    await loadWasm();
    return new PublicKey(copy);
  }

  toBytes(): Uint8Array<ArrayBuffer> {
    return this.#bytes.slice();
  }

  /** Encrypts 8-bit samples at 3.5 bytes each. */
  async encrypt(pixels: Uint8Array | Uint8ClampedArray): Promise<Uint8Array> {
    const cipher = this.#cipher.get();
    const sealed = cipher.seal(checked(pixels, MAX_SEALED_SAMPLES / 4));
    cipher.forget();
    return sealed;
  }
}

/** They let a server compute on ciphertexts, and can decrypt nothing. */
export class EvaluationKeys {
  /** The messages that a server gets, which are the same every time. */
  readonly pieces: readonly Uint8Array[];

  constructor(pieces: readonly Uint8Array[]) {
    this.pieces = pieces;
  }

  get byteLength(): number {
    return this.pieces.reduce((sum, { length }) => sum + length, 0);
  }
}

function checked(bytes: unknown, limit: number): Uint8Array {
  if (!isBytes(bytes)) throw new VeilcastError("bad-argument", "Expected a Uint8Array.");
  if (bytes.length > limit) {
    throw new VeilcastError("too-large", `One call takes at most ${limit} bytes.`);
  }
  return bytes;
}
