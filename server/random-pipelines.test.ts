import fc from "fast-check";
import { test } from "vitest";
import { expectCasesAgree } from "./testing/check-random.ts";
import { useKnownKey } from "./testing/known-key.ts";
import { randomCases } from "./testing/random-pipelines.ts";

useKnownKey();

test("random pipelines agree with a plain evaluation", { timeout: 600_000 }, async () => {
  await expectCasesAgree(fc.sample(randomCases(), { seed: 1, numRuns: 130 }));
});
