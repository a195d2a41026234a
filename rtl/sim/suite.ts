import { rm, writeFile } from "node:fs/promises";
import { relative } from "node:path";
import { ROOT } from "../../scripts/root.ts";
import { run } from "../../scripts/run.ts";
import { COUNT_TOGGLES, COVERAGE_FOLDER, tallyCoverage } from "./coverage.ts";

/** The least share of each kind of point that the whole-design tests must reach. */
const FLOORS: Record<string, number> = { line: 0.95, toggle: 0.95 };

/** Runs the unit benches and the whole-design tests, and prints what the latter covered. */
export async function runSuite({ toggles }: { toggles?: boolean }): Promise<void> {
  await rm(COVERAGE_FOLDER, { recursive: true, force: true });
  const patience = toggles ? ["--testTimeout", "0"] : [];
  await run("vitest", ["run", "--project", "rtl", ...patience], toggles ? COUNT_TOGGLES : {});
  for (const [kind, { points, missed }] of await tallyCoverage()) {
    const [reached, list] = [points - missed.length, `${COVERAGE_FOLDER}-missed-${kind}s.txt`];
    await writeFile(list, missed.map((point) => `${point}\n`).join(""));
    const share = `${((100 * reached) / points).toFixed(1)}%`;
    console.log(
      `${kind} coverage: ${share}, ${reached} of ${points}. The rest: ${relative(ROOT, list)}`,
    );
    if (reached < FLOORS[kind] * points)
      throw new Error(`The ${kind} coverage is under ${100 * FLOORS[kind]}%.`);
  }
}
