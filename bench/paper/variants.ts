import { deepStrictEqual } from "node:assert";
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { CHECKOUT } from "../checkout.ts";
import type { Contender } from "./contender.ts";
import { TECHNIQUES } from "./published.ts";

/** Of `variants/src/lib.rs`, whose own types exist only once this benchmark has been built. */
interface Variant {
  encrypt(values: Uint8Array): Uint8Array;
  decrypt(share: Uint8Array, prime: number): Uint8Array;
}

const BUILT = new URL("target/variants/", CHECKOUT);

/** The paper's techniques, in its order, each checked under every one of its primes. */
export async function variants(values: Uint8Array): Promise<Contender[]> {
  const glue = await import(new URL("variants.js", BUILT).href);
  await glue.default({ module_or_path: readFile(new URL("variants_bg.wasm", BUILT)) });

  return TECHNIQUES.map(({ name, primes, deflate }) => {
    const variant: Variant = new glue.Variant(primes, deflate, randomBytes(32));
    const message = variant.encrypt(values);
    const size = message.length / primes;
    const share = (prime: number) => message.subarray(prime * size, (prime + 1) * size);
    for (let prime = 0; prime < primes; prime++) {
      deepStrictEqual(variant.decrypt(share(prime), prime), values, `${name} lost values.`);
    }
    return {
      name,
      encrypt: () => variant.encrypt(values),
      decrypt: () => variant.decrypt(share(0), 0),
      bytesUp: message.length,
      bytesDown: size,
    };
  });
}
