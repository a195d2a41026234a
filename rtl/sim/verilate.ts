import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { ROOT } from "../../scripts/root.ts";
import { type Environment, run } from "../../scripts/run.ts";
import {
  CONFIGURATIONS,
  type ConfigurationName,
  overrides,
  SOURCES,
  TOP,
  WAIVERS,
} from "../design.ts";

const HARNESS = "rtl/synthesis/veil_harness.sv";
export const SHIM = "rtl/sim/shim.cpp";

/** What a model of the design is made from. */
export const MODEL_INPUTS = [...SOURCES, WAIVERS, SHIM, "rtl/design.ts", "rtl/sim/verilate.ts"];

/** The arguments that name one build of the design to Verilator. */
export function designArguments(name: ConfigurationName): string[] {
  const parameters = overrides(CONFIGURATIONS[name].parameters).map((each) => `-G${each}`);
  return ["--quiet", "--top-module", TOP, ...parameters, WAIVERS, ...SOURCES];
}

/** The arguments for each lint: of every build, and of the harness in which one is routed. */
export function lintArguments(): string[][] {
  const builds = (Object.keys(CONFIGURATIONS) as ConfigurationName[]).map(designArguments);
  const harness = ["--quiet", "--top-module", "veil_harness", WAIVERS, ...SOURCES, HARNESS];
  return [...builds, harness].map((design) => ["--lint-only", "-Wall", ...design]);
}

/**
 * Turns a design into C++ in `folder`. It gives two files to compile: the code of each cycle, and
 * the code that runs once, which is long and not worth optimising. Verilator's own makefile would
 * compile its runtime again for each model, and fails where a path has a space.
 */
export async function verilate(
  folder: string,
  args: readonly string[],
  env: Environment,
): Promise<{ hot: string; cold: string }> {
  await mkdir(folder, { recursive: true });
  // Warnings are the lint's business.
  const quiet = ["-Wno-fatal", "-Wno-lint", "-Wno-style"];
  // The compiler's time grows faster than a function's length.
  const speed = ["-O3", "--output-split-cfuncs", "400"];
  await run(
    "verilator",
    ["--cc", "--prefix", "Vdesign", "--Mdir", folder, ...speed, ...quiet, ...args],
    env,
  );
  const files = (await readdir(folder)).filter((file) => /^Vdesign.*\.cpp$/.test(file));
  const gather = async (name: string, slow: boolean): Promise<string> => {
    const parts = files.filter((file) => file.endsWith("__Slow.cpp") === slow);
    await writeFile(join(folder, name), parts.map((file) => `#include "${file}"\n`).join(""));
    return join(folder, name);
  };
  return { hot: await gather("hot.cpp", false), cold: await gather("cold.cpp", true) };
}

/** The compiler's options for anything that includes Verilator's headers, and its runtime. */
export async function verilatorRuntime(
  env: Environment,
): Promise<{ options: string[]; source(name: string): string }> {
  const { stdout } = await execa("verilator", ["--getenv", "VERILATOR_ROOT"], { cwd: ROOT, env });
  const include = join(stdout, "include");
  const folders = [include, join(include, "vltstd")].flatMap((folder) => ["-isystem", folder]);
  return {
    options: ["-std=gnu++17", "-DVL_USER_STOP", "-DVL_TIME_CONTEXT", ...folders],
    source: (name) => join(include, `${name}.cpp`),
  };
}
