import { Key, Preset } from "#wasm";
import { parsing, VeilcastError } from "./errors.ts";
import { isBytes, MAX_SEALED_SAMPLES } from "./protocol/limits.ts";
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

  /** Gives back what `encrypt` took. Under another key the samples are noise. */
  async decrypt(bytes: Uint8Array): Promise<Uint8Array> {
    const sealed = checked(bytes, 2 * MAX_SEALED_SAMPLES);
    return parsing("The ciphertext", () => this.#key.open(sealed));
  }
}

function checked(bytes: unknown, limit: number): Uint8Array {
  if (!isBytes(bytes)) throw new VeilcastError("bad-argument", "Expected a Uint8Array.");
  if (bytes.length > limit) {
    throw new VeilcastError("too-large", `One call takes at most ${limit} bytes.`);
  }
  return bytes;
}
