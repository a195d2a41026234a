import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { connect } from "../web/sdk/index.ts";
import { startEngine } from "./engines/index.ts";
import { pipeline } from "./index.ts";
import { startServer } from "./testing/harness.ts";
import { expectAgreement } from "./testing/promises.ts";
import { definitionOf, framesOf, randomCases } from "./testing/random-pipelines.ts";
import { SPECIMENS, specimenPipelines } from "./testing/specimens.ts";

const cases = fc
  .sample(randomCases({ side: 100, steps: 4 }), { seed: 4, numRuns: 3, unbiased: true })
  .map((each, at) => ({ ...each, name: `random pipeline ${at}`, batch: 2 }));

const { app, url } = await startServer({
  engine: (scheme) => startEngine("openfhe", scheme, 1),
  pipelines: [
    ...specimenPipelines,
    ...cases.map((each) => pipeline(each.name, definitionOf(each), { inputs: each.inputs })),
  ],
});
const veil = await connect(url, { pipeline: "identity", width: 1, height: 1 });
afterAll(async () => {
  await veil.close();
  await app.close();
});

test.each(cases)("$name agrees with a plain evaluation on OpenFHE", async (each) => {
  const job = { pipeline: each.name, lane: "boot", batch: each.batch };
  await expectAgreement(veil, job, definitionOf(each), framesOf(each, 2));
  expect(veil.info.engine).toBe("openfhe");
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
