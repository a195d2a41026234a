import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { ROOT } from "../../scripts/root.ts";
import type { Coverage } from "./native.ts";

/** Each whole-design test leaves a file of counts here. */
export const COVERAGE_FOLDER = join(ROOT, "target/rtl/coverage");

/** Tells the tests' processes to count toggles as well as lines. */
export const COUNT_TOGGLES = { VEILCAST_RTL_TOGGLES: "1" };

export function coverageWanted(): Coverage {
  return process.env.VEILCAST_RTL_TOGGLES ? "toggle" : "line";
}

export interface Tally {
  points: number;
  /** Where each point that no test reached is, and what it is. */
  missed: string[];
}

const POINT = /^C '(.*)' (\d+)$/gm;
/** Verilator starts each field with the first of these, and its value with the second. */
const [FIELD, VALUE] = ["\x01", "\x02"];

/**
 * The coverage of the source: a point counts once, and is covered if any instance in any build
 * reached it. Lines are Verilator's blocks and branches. A toggle is one bit's rise, or its fall.
 */
export async function tallyCoverage(): Promise<Map<string, Tally>> {
  const reached = new Map<string, boolean>();
  for (const file of await readdir(COVERAGE_FOLDER)) {
    const text = await readFile(join(COVERAGE_FOLDER, file), "utf8");
    for (const [, key, count] of text.matchAll(POINT))
      reached.set(key, reached.get(key) || count !== "0");
  }
  const kinds = new Map<string, Map<string, boolean>>();
  for (const [key, hit] of reached) {
    const { t, f, l, n, o } = Object.fromEntries(key.split(FIELD).map((each) => each.split(VALUE)));
    const [kind, point] = [t === "toggle" ? "toggle" : "line", `${f}:${l}:${n} ${o}`];
    const points = kinds.get(kind) ?? new Map<string, boolean>();
    kinds.set(kind, points.set(point, points.get(point) || hit));
  }
  return new Map(
    Array.from(kinds, ([kind, points]) => {
      const missed = [...points.keys()].filter((point) => !points.get(point)).sort();
      return [kind, { points: points.size, missed }];
    }),
  );
}
