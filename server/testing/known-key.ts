import { vi } from "vitest";
import { secretsOf } from "./reference.ts";

export const KEY_SEED = Uint8Array.from({ length: 32 }, (_, at) => 101 + 3 * at);

/** Makes the platform's generator give `KEY_SEED` to every new key. Other draws stay random. */
export function useKnownKey() {
  const draw = crypto.getRandomValues.bind(crypto);
  return vi.spyOn(crypto, "getRandomValues").mockImplementation((bytes) => {
    if (bytes.length === 32) bytes.set(KEY_SEED);
    else draw(bytes);
    return bytes;
  });
}

export const secrets = secretsOf(KEY_SEED);
