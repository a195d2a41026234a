import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { connect } from "../web/sdk/index.ts";
import { pipeline } from "./index.ts";
import { startServer } from "./testing/harness.ts";
import { useKnownKey } from "./testing/known-key.ts";
import { expectAgreement } from "./testing/promises.ts";
import { definitionOf, framesOf, randomCases } from "./testing/random-pipelines.ts";

const groups = {
  any: fc.sample(randomCases(), { seed: 1, numRuns: 150 }),
  "of several tiles": fc.sample(randomCases({ side: 300, steps: 3 }), {
    seed: 2,
    numRuns: 12,
    unbiased: true,
  }),
  linear: fc.sample(randomCases({ linear: true }), { seed: 3, numRuns: 60 }),
};

useKnownKey();
const { app, url } = await startServer({
  pipelines: Object.entries(groups).flatMap(([group, cases]) =>
    cases.map((each, at) =>
      pipeline(`${group} ${at}`, definitionOf(each), { inputs: each.inputs }),
    ),
  ),
});
const veil = await connect(url, { pipeline: "identity", width: 1, height: 1 });
afterAll(async () => {
  await veil.close();
  await app.close();
});

test.each([
  ["any", undefined],
  ["of several tiles", undefined],
  ["linear", "boot"],
  ["linear", "live"],
])(
  "random pipelines (%s, lane %s) agree with a plain evaluation",
  { timeout: 600_000 },
  async (group, lane) => {
    const refusals = [];
    for (const [at, each] of groups[group].entries()) {
      const job = { pipeline: `${group} ${at}`, lane, batch: each.batch };
      await expectAgreement(veil, job, definitionOf(each), framesOf(each)).catch((cause) => {
        if (cause.code !== "cannot-plan")
          throw new Error(`${job.pipeline}: ${JSON.stringify(each)}`, { cause });
        refusals.push(`${job.pipeline} ${cause.message}`);
      });
    }
    expect(refusals.length, refusals.join("\n")).toBeLessThanOrEqual(groups[group].length / 20);
  },
);
