import { expect, onTestFinished, test } from "vitest";
import { Key, KeyPieces, Preset } from "#wasm";
import { startEngine } from "../../engines/index.ts";
import { Embedding } from "../../engines/plaintext/embedding.ts";
import { aligned, bytesOf, loadScheme } from "../../scheme.ts";
import { KEY_SEED, useKnownKey } from "../../testing/known-key.ts";
import { coefficientOf, secretsOf, timesSecret } from "../../testing/reference.ts";
import { Builder } from "./builder.ts";
import { standalone } from "./link.ts";
import { maskPlan } from "./mask.ts";
import { TUNING } from "./tuning.ts";

/** The slots of a one-limb ciphertext under a known secret. */
function decrypt({ bridge, ring, degree }, bytes, secret) {
  const limbs = new BigUint64Array(aligned(bytes));
  const [c0, c1] = [0, degree].map((start) =>
    bridge.polynomial(limbs.subarray(start, start + degree)),
  );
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

/** A program that brings both masks into one limb, and the scale that they then have. */
function revealer(scheme) {
  const [mask, builder] = [maskPlan(scheme), new Builder(scheme)];
  const tooLarge = mask.scale > scheme.chain[0] / 4;
  const outputs = [0, 1].map(() => {
    const stored = builder.input("load", { inputs: [] }, mask.limbs);
    return builder.output("export", builder.drop(tooLarge ? builder.rescale(stored) : stored, 1));
  });
  return {
    program: standalone(builder, outputs),
    scale: mask.scale / (tooLarge ? scheme.chain[mask.limbs - 1] : 1),
  };
}

test.each(["video", "deep"])(
  "masks of %s are as exact as the error model assumes",
  async (name) => {
    useKnownKey();
    const [scheme, secrets] = [await loadScheme(name), secretsOf(KEY_SEED, name)];
    const [{ ring, degree, slots }, { raisedBits, maskError }] = [scheme, TUNING[name]];
    const engine = await startEngine("openfhe", scheme, 1);
    onTestFinished(() => engine.close());
    const generator = new KeyPieces(new Key(new Preset(name)));
    const keys = {
      pieces: Array.from({ length: ring.keyPieces }, (_, index) => generator.piece(index)),
    };
    const run = async (program, inputs) =>
      (await engine.run({ program, keys, inputs, urgency: 0 })).outputs;
    const reveal = revealer(scheme);

    const errors = [];
    for (let counter = 0n; errors.length < 2 ** 16; counter++) {
      const c1 = ring.c1(new Uint8Array(32), counter, raisedBits);
      const masks = await run(maskPlan(scheme).program, [bytesOf(c1)]);
      const planes = (await run(reveal.program, masks)).map((bytes) =>
        decrypt(scheme, bytes, secrets.main),
      );
      const pad = timesSecret(c1, secrets.sparse);
      for (let at = 0; at < degree; at++) {
        const angle = (2 * Math.PI * pad[coefficientOf(at, degree)]) / 2 ** raisedBits;
        const [re, im] = planes[Math.floor(at / slots)].subarray(2 * (at % slots));
        // Along the circle, which is where the error is largest.
        errors.push(Math.abs(im * Math.cos(angle) - re * Math.sin(angle)) / reveal.scale);
      }
    }
    const { approximation, gaussian, laplace } = maskError;
    const rms = Math.sqrt(errors.reduce((sum, error) => sum + error ** 2, 0) / errors.length);
    const worst = errors.reduce((a, b) => Math.max(a, b));

    expect(rms).toBeLessThan(Math.hypot(gaussian, laplace));
    // Each tail at a chance of one in a million.
    expect(worst).toBeLessThan(approximation + Math.hypot(4.9 * gaussian, 9.8 * laplace));
  },
);
