import { Key, Preset, PublicCipher } from "#wasm";
import { parsing, VeilcastError } from "./errors.ts";
import { isBytes, MAX_MESSAGE_BYTES, MAX_SEALED_SAMPLES } from "./protocol/limits.ts";
import { loadWasm } from "./wasm.ts";

export { type ErrorCode, VeilcastError } from "./errors.ts";

/** A key of the `video` preset. It lives in Wasm memory, and is wiped when it is collected. */
export class SecretKey {
  readonly #key: Key;

  private constructor(key: Key) {
    this.#key = key;
  }

  static async generate(): Promise<SecretKey> {
    await loadWasm();
    return new SecretKey(new Key(new Preset("video")));
  }

  /** Encrypts 8-bit samples at 12 bits each, under a fresh seed. */
  async encrypt(pixels: Uint8Array | Uint8ClampedArray): Promise<Uint8Array> {
    return this.#key.seal(checked(pixels, MAX_SEALED_SAMPLES));
  }

  /** The key with which others can encrypt for this one. It is the same every time. */
  publicKey(): Promise<PublicKey> {
    return PublicKey.fromBytes(this.#key.publicKey());
  }

  /** Gives back what either key's `encrypt` took. Under another key the samples are noise. */
  async decrypt(bytes: Uint8Array): Promise<Uint8Array> {
    const sealed = checked(bytes, 2 * MAX_SEALED_SAMPLES);
    return parsing("The ciphertext", () => this.#key.open(sealed));
  }
}

/** It encrypts for a secret key's owner, and can decrypt nothing. */
export class PublicKey {
  readonly #bytes: Uint8Array;
  readonly #cipher: PublicCipher;

  private constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#cipher = parsing("The public key", () => new PublicCipher(bytes, false));
  }

  /** Take these bytes from the key's owner, and never on a server's word. */
  static async fromBytes(bytes: Uint8Array): Promise<PublicKey> {
    const copy = new Uint8Array(checked(bytes, MAX_MESSAGE_BYTES));
    await loadWasm();
    return new PublicKey(copy);
  }

  toBytes(): Uint8Array {
    return this.#bytes.slice();
  }

  /** Encrypts 8-bit samples at 3.5 bytes each. */
  async encrypt(pixels: Uint8Array | Uint8ClampedArray): Promise<Uint8Array> {
    return this.#cipher.seal(checked(pixels, MAX_SEALED_SAMPLES / 4));
  }
}

function checked(bytes: unknown, limit: number): Uint8Array {
  if (!isBytes(bytes)) throw new VeilcastError("bad-argument", "Expected a Uint8Array.");
  if (bytes.length > limit) {
    throw new VeilcastError("too-large", `One call takes at most ${limit} bytes.`);
  }
  return bytes;
}
