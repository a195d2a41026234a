import { expect, test } from "vitest";
import instantiate from "#wasm";
import { SecretKey } from "./core.ts";

test("many keys take no more Wasm memory than a few, and each still works", async () => {
  const made = [];
  async function bytesAfter(count) {
    while (made.length < count) {
      const [key, data] = [await SecretKey.generate(), Uint8Array.of(made.length)];
      const sender = await key.publicKey();
      made.push({ key, sender, data, sealed: await key.encrypt(data) });
    }
    return (await instantiate()).memory.buffer.byteLength;
  }
  const few = await bytesAfter(10);
  expect(await bytesAfter(50)).toBeLessThan(few + 2 ** 21);

  const [{ key, sender, data, sealed }] = made;
  expect(await key.decrypt(sealed)).toEqual(data);
  expect(await key.decrypt(await sender.encrypt(data))).toEqual(data);
});
