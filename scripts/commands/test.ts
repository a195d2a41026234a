import { announce } from "../../server/toolchain/announce.ts";
import { CHECKS, runCheck } from "../checks.ts";
import { describeFailure } from "../run.ts";
import { select } from "../select.ts";
import { build } from "./build.ts";

interface Outcome {
  name: string;
  result: "passed" | "FAILED" | "not run";
  seconds: number;
}

/** `npm test [-- CHECK...]`: builds, then runs the checks. One failure does not stop the rest. */
export async function test(names: string[]): Promise<void> {
  const checks = select(CHECKS, names);
  const outcomes: Outcome[] = [];
  if (checks.some(([, check]) => check.needsBuild)) outcomes.push(await attempt("build", build));
  const buildFailed = outcomes.some(didNotPass);

  for (const [name, check] of checks) {
    if (check.needsBuild && buildFailed) outcomes.push({ name, result: "not run", seconds: 0 });
    else outcomes.push(await attempt(name, () => runCheck(check)));
  }

  console.log(`\n${outcomes.map(summaryLine).join("\n")}`);
  if (outcomes.some(didNotPass)) process.exitCode = 1;
}

async function attempt(name: string, work: () => Promise<void>): Promise<Outcome> {
  announce(`running ${name}`);
  const started = performance.now();
  let result: Outcome["result"] = "passed";
  try {
    await work();
  } catch (error) {
    announce(describeFailure(error));
    result = "FAILED";
  }
  return { name, result, seconds: (performance.now() - started) / 1000 };
}

function didNotPass({ result }: Outcome): boolean {
  return result !== "passed";
}

function summaryLine({ name, result, seconds }: Outcome): string {
  return `${name.padEnd(12)}${result.padEnd(8)}${seconds.toFixed(1).padStart(7)} s`;
}
