import { announce } from "../../server/toolchain/announce.ts";
import { CHECKS, type Check, runCheck } from "../checks.ts";
import { describeFailure } from "../run.ts";
import { select } from "../select.ts";
import { emscriptenEnvironment } from "../tools/emscripten.ts";
import { build } from "./build.ts";

interface Outcome {
  name: string;
  result: "passed" | "FAILED" | "not run";
  seconds: number;
}

/** `npm test [-- CHECK...]`: builds, then runs the checks. One failure does not stop the rest. */
export async function test(names: string[]): Promise<void> {
  const checks = select(CHECKS, names).filter(([, check]) => names.length > 0 || !check.onRequest);
  const needsBuild = checks.some(([, check]) => check.needsBuild);
  const building = needsBuild ? attempt("build", build) : undefined;
  const installing = installAhead([
    ...(needsBuild ? [emscriptenEnvironment] : []),
    ...checks.flatMap(([, check]) => check.setUp ?? []),
  ]);

  // Patient checks all start at once, and get the time that the rest, which take turns, leave idle.
  const othersRun = checks.some(([, check]) => !check.patient);
  const perform = async (name: string, check: Check): Promise<Outcome> => {
    if (check.needsBuild && (await building)?.result !== "passed") {
      return { name, result: "not run", seconds: 0 };
    }
    return attempt(name, () => runCheck(check, othersRun && check.patient === true));
  };
  const ready = Promise.all([building, installing]);
  let turn: Promise<unknown> = ready;
  const running = checks.map(([name, check]) => {
    if (check.patient && othersRun) return ready.then(() => perform(name, check));
    const outcome = turn.then(() => perform(name, check));
    turn = outcome;
    return outcome;
  });
  const outcomes = await Promise.all([...(building ? [building] : []), ...running]);

  console.log(`\n${outcomes.map(summaryLine).join("\n")}`);
  if (outcomes.some(didNotPass)) process.exitCode = 1;
}

/** Downloads while the build compiles. Whatever fails is tried again, and reported, when it is needed. */
async function installAhead(installers: (() => Promise<unknown>)[]): Promise<void> {
  for (const install of installers) await install().catch(() => {});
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
