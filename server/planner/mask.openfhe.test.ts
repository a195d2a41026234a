import { afterAll, expect, test } from "vitest";
import { Key, KeyPieces } from "#wasm";
import { startEngine } from "../engines/index.ts";
import { Embedding } from "../engines/plaintext/embedding.ts";
import { aligned, bytesOf, loadScheme } from "../scheme.ts";
import { secrets, useKnownKey } from "../testing/known-key.ts";
import { coefficientOf, N, timesSecret } from "../testing/reference.ts";
import { Builder } from "./builder.ts";
import { MASK_ERROR, MID_GREY } from "./finish.ts";
import { maskPlan } from "./mask.ts";

const scheme = await loadScheme();
const { bridge, preset, chain, wirePrime } = scheme;
const engine = await startEngine("openfhe", scheme, 1);
afterAll(() => engine.close());

/** The slots of a one-limb ciphertext under the known main secret. */
function decrypt(bytes) {
  const limbs = new BigUint64Array(aligned(bytes));
  const [c0, c1] = [0, N].map((start) => bridge.polynomial(limbs.subarray(start, start + N)));
  // In halves, since doubles hold only 53 bits.
  const [low, high] = [c1.map((c) => c & 0x3fffffffn), c1.map((c) => c >> 30n)].map((half) =>
    timesSecret(half, secrets.main),
  );
  const q = preset.chain[0];
  const centred = Array.from(
    c0,
    (c, at) =>
      ((c + BigInt(low[at]) + (BigInt(high[at]) << 30n) + 2048n * q + q / 2n) % q) - q / 2n,
  );
  return new Embedding(N).toSlots(Float64Array.from(centred, Number));
}

test("masks from OpenFHE are as exact as the error model assumes", async () => {
  useKnownKey();
  const generator = new KeyPieces(new Key(preset));
  const keys = {
    pieces: Array.from({ length: preset.keyPieces }, (_, index) => generator.piece(index)),
  };
  const mask = maskPlan(scheme);
  const builder = new Builder(scheme);
  for (const _ of [0, 1])
    builder.output("export", builder.drop(builder.input("load", mask.limbs), 1));
  const reveal = builder.finish();

  const errors = [];
  for (const counter of [0n, 1n]) {
    const c1 = bridge.c1(new Uint8Array(32), counter);
    const run = async (program, inputs) =>
      (await engine.run({ program, keys, inputs, urgency: 0 })).outputs;
    const planes = (
      await run(reveal, await run(mask.program, [bytesOf(bridge.limbs(c1, chain.length))]))
    ).map(decrypt);
    const pad = timesSecret(c1, secrets.sparse);
    for (let at = 0; at < N; at++) {
      const angle = (2 * Math.PI * pad[coefficientOf(at)]) / wirePrime;
      const [re, im] = planes[at >> 14]
        .subarray(2 * (at % (N / 2)))
        .subarray(0, 2)
        .map((raw) => raw / mask.scale);
      // Along the circle, which is where the error is largest.
      errors.push(MID_GREY * Math.abs(im * Math.cos(angle) - re * Math.sin(angle)));
    }
  }
  const { approximation, gaussian, laplace } = MASK_ERROR;
  const rms = Math.sqrt(errors.reduce((sum, error) => sum + error ** 2, 0) / errors.length);
  const worst = errors.reduce((a, b) => Math.max(a, b));
  expect(rms).toBeLessThan(Math.hypot(gaussian, laplace));
  // Each tail at a chance of one in a million.
  expect(worst).toBeLessThan(approximation + Math.hypot(4.9 * gaussian, 9.8 * laplace));
});
