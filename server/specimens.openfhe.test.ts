import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connect } from "../web/sdk/index.ts";
import { startEngine } from "./engines/index.ts";
import { expectCasesAgree } from "./testing/check-random.ts";
import { startServer } from "./testing/harness.ts";
import { expectAgreement } from "./testing/promises.ts";
import { randomCases } from "./testing/random-pipelines.ts";
import { SPECIMENS, specimenPipelines } from "./testing/specimens.ts";

const ALL = Object.keys(SPECIMENS);
/** The deepest on each preset, where OpenFHE's larger errors matter most, and one with every kind of input. */
const HARDEST = ["twelve products", "numbers", "twelve products of real values on deep"];

test("random pipelines agree with a plain evaluation on the native engine", async () => {
  const sampling = { seed: 4, numRuns: 4, unbiased: true };
  const cases = fc.sample(randomCases({ side: 100, steps: 4 }), sampling);
  const batched = cases.map((each) => ({ ...each, batch: 2 }));
  const engine = (scheme) => startEngine("native", scheme, 1);
  const info = await expectCasesAgree(batched, { lane: "boot", frames: 2, engine });
  expect(info.engine).toBe("native");
});

describe.each([
  ["openfhe", HARDEST],
  ["native", ALL],
])("on %s", (engine, names) => {
  let [server, veil] = [];
  beforeAll(async () => {
    const start = (scheme) => startEngine(engine, scheme, 1);
    server = await startServer({ engine: start, pipelines: specimenPipelines });
    veil = await connect(server.url, { pipeline: "identity", width: 1, height: 1 });
  });
  afterAll(async () => {
    await veil.close();
    await server.app.close();
  });

  test.each(names)("%s stays within its stated bound", async (name) => {
    const { define, inputs, options } = SPECIMENS[name];
    const job = { pipeline: name, lane: "boot", range: options?.range };
    await expectAgreement(veil, job, define, inputs);
    expect(veil.info.engine).toBe(engine);
  });
});
