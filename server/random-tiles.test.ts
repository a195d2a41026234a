import fc from "fast-check";
import { test, vi } from "vitest";
import { expectCasesAgree } from "./testing/check-random.ts";
import { useKnownKey } from "./testing/known-key.ts";
import { randomCases } from "./testing/random-pipelines.ts";

vi.setConfig({ testTimeout: 600_000 });
useKnownKey();

test("random pipelines agree with a plain evaluation across tiles", async () => {
  const large = randomCases({ side: 300, steps: 3 });
  await expectCasesAgree(fc.sample(large, { seed: 2, numRuns: 10, unbiased: true }));
});

test.each(["boot", "live"])("random linear pipelines agree on the %s lane", async (lane) => {
  await expectCasesAgree(fc.sample(randomCases({ linear: true }), { seed: 3, numRuns: 60 }), {
    lane,
  });
});
