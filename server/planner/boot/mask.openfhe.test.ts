import { expect, onTestFinished, test } from "vitest";
import { startEngine } from "../../engines/index.ts";
import { bytesOf, loadScheme } from "../../scheme.ts";
import { decrypt, knownKeys } from "../../testing/engine-rig.ts";
import { KEY_SEED } from "../../testing/known-key.ts";
import { coefficientOf, secretsOf, timesSecret } from "../../testing/reference.ts";
import { Builder } from "./builder.ts";
import { standalone } from "./link.ts";
import { maskPlan } from "./mask.ts";
import { TUNING } from "./tuning.ts";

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

test.each([
  ["video", "openfhe"],
  ["video", "native"],
  ["deep", "openfhe"],
  ["deep", "native"],
])("masks of %s on %s are as exact as the error model assumes", async (name, engineName) => {
  const [scheme, secrets] = [await loadScheme(name), secretsOf(KEY_SEED, name)];
  const [{ ring, degree, slots }, { raisedBits, maskError }] = [scheme, TUNING[name]];
  const engine = await startEngine(engineName, scheme, 1);
  onTestFinished(() => engine.close());
  const keys = knownKeys(scheme);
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
});
