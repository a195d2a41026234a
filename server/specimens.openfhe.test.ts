import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { connect } from "../web/sdk/index.ts";
import { startEngine } from "./engines/index.ts";
import { expectCasesAgree } from "./testing/check-random.ts";
import { startServer } from "./testing/harness.ts";
import { expectAgreement } from "./testing/promises.ts";
import { randomCases } from "./testing/random-pipelines.ts";
import { SPECIMENS, specimenPipelines } from "./testing/specimens.ts";

const engine = (scheme) => startEngine("openfhe", scheme, 1);
const { app, url } = await startServer({ engine, pipelines: specimenPipelines });
const veil = await connect(url, { pipeline: "identity", width: 1, height: 1 });
afterAll(async () => {
  await veil.close();
  await app.close();
});

test("random pipelines agree with a plain evaluation on OpenFHE", async () => {
  const cases = fc.sample(randomCases({ side: 100, steps: 4 }), {
    seed: 4,
    numRuns: 3,
    unbiased: true,
  });
  const batched = cases.map((each) => ({ ...each, batch: 2 }));
  const info = await expectCasesAgree(batched, { lane: "boot", frames: 2, engine });
  expect(info.engine).toBe("openfhe");
});

test.each(Object.keys(SPECIMENS))("%s stays within its stated bound on OpenFHE", async (name) => {
  const { define, inputs, options } = SPECIMENS[name];
  await expectAgreement(
    veil,
    { pipeline: name, lane: "boot", range: options?.range },
    define,
    inputs,
  );
  expect(veil.info.engine).toBe("openfhe");
});
