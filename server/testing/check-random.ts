import { expect, onTestFinished } from "vitest";
import { pipeline } from "../index.ts";
import { connectForTest, startServer } from "./harness.ts";
import { expectAgreement } from "./promises.ts";
import { definitionOf, framesOf } from "./random-pipelines.ts";

/** Runs each case beside its plain evaluation. The planner may refuse one in twenty. */
export async function expectCasesAgree(cases, { lane, frames, engine } = {}) {
  const { app, url } = await startServer({
    engine,
    pipelines: cases.map((each, at) =>
      pipeline(`${at}`, definitionOf(each), { inputs: each.inputs }),
    ),
  });
  onTestFinished(() => app.close());
  const veil = await connectForTest(url, { lane });
  const refusals = [];
  for (const [at, each] of cases.entries()) {
    const job = { pipeline: `${at}`, lane, batch: each.batch };
    await expectAgreement(veil, job, definitionOf(each), framesOf(each, frames)).catch((cause) => {
      if (cause.code !== "cannot-plan") throw new Error(JSON.stringify(each), { cause });
      refusals.push(cause.message);
    });
  }
  expect(refusals.length, refusals.join("\n")).toBeLessThanOrEqual(cases.length / 20);
  return veil.info;
}
