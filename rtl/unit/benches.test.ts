import { readFileSync } from "node:fs";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT } from "../../scripts/root.ts";
import { run } from "../../scripts/run.ts";
import { verilatorEnvironment } from "../../scripts/tools/verilator.ts";
import { SOURCES, WAIVERS } from "../design.ts";

const FOLDER = "rtl/unit";
const TOP = `${FOLDER}/benches.sv`;
const MUST_FAIL = "underflow";
const NAMES = Array.from(
  readFileSync(join(ROOT, TOP), "utf8").matchAll(/^ +"([\w-]+)",?$/gm),
  ([, name]) => name,
);

let built: string;

beforeAll(async () => {
  // Verilator's makefile fails in a path with a space, which a checkout's may have.
  built = await mkdtemp(join(tmpdir(), "veilcast-benches-"));
  const files = await readdir(join(ROOT, FOLDER));
  const benches = ["bench_pkg.sv", ...files.filter((file) => file.endsWith("_bench.sv"))];
  const sources = [WAIVERS, ...SOURCES, ...benches.map((file) => `${FOLDER}/${file}`), TOP];
  const checks = ["-Wall", "--assert", "--x-initial", "unique"];
  // The benches run for less time than optimising them would take.
  const quick = [
    "--unroll-count",
    "16",
    "-MAKEFLAGS",
    "-s OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0",
  ];
  await run(
    "verilator",
    [
      "--binary",
      "--quiet",
      ...checks,
      ...quick,
      "--Mdir",
      built,
      "--top-module",
      "benches",
      ...sources,
    ],
    await verilatorEnvironment(),
  );
});

afterAll(() => rm(built, { recursive: true, force: true }));

/** Runs a bench from a seeded, random state, and gives what it printed. */
async function outputOf(name: string): Promise<string> {
  const options = [`+bench=${name}`, "+verilator+seed+1", "+verilator+rand+reset+2"];
  const { all } = await execa(join(built, "Vbenches"), options, {
    all: true,
    reject: false,
    cwd: built,
  });
  return all;
}

test.each(NAMES.filter((name) => name !== MUST_FAIL))("the %s bench passes", async (name) => {
  expect(await outputOf(name)).toContain(`${name} passed.`);
});

test("a broken assertion stops its bench", async () => {
  expect(NAMES).toContain(MUST_FAIL);
  const output = await outputOf(MUST_FAIL);
  expect(output).toMatch(/Assertion failed in \S+no_underflow/);
  expect(output).not.toContain("passed");
});
