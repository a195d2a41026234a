import { Key, KeyPieces, Preset } from "#wasm";
import { Embedding } from "../engines/plaintext/embedding.ts";
import { aligned } from "../scheme.ts";
import { useKnownKey } from "./known-key.ts";
import { timesSecret } from "./reference.ts";

/** The known key's evaluation keys. */
export function knownKeys({ name, ring }) {
  useKnownKey();
  const generator = new KeyPieces(new Key(new Preset(name)));
  return { pieces: Array.from({ length: ring.keyPieces }, (_, index) => generator.piece(index)) };
}

/** The slots of a one-limb ciphertext under a known secret. */
export function decrypt({ ring, degree }, bytes, secret) {
  const both = new BigInt64Array(aligned(bytes));
  const [c0, c1] = [both.subarray(0, degree), both.subarray(degree)];
  // In halves, since doubles hold only 53 bits.
  const [low, high] = [c1.map((c) => c & 0x3fffffffn), c1.map((c) => c >> 30n)].map((half) =>
    timesSecret(half, secret),
  );
  const q = ring.chain[0];
  const centred = Array.from(
    c0,
    (c, at) =>
      ((c + BigInt(low[at]) + (BigInt(high[at]) << 30n) + 2048n * q + q / 2n) % q) - q / 2n,
  );
  return new Embedding(degree).toSlots(Float64Array.from(centred, Number));
}
