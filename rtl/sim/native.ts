import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import koffi from "koffi";
import { fingerprint } from "../../scripts/build/fingerprint.ts";
import { ROOT } from "../../scripts/root.ts";
import { type Environment, run } from "../../scripts/run.ts";
import { verilatorEnvironment } from "../../scripts/tools/verilator.ts";
import { announce } from "../../server/toolchain/announce.ts";
import { installOnce } from "../../server/toolchain/install-once.ts";
import { withLock } from "../../server/toolchain/lock.ts";
import type { ConfigurationName } from "../design.ts";
import { type Shim, WINDOW_BYTES } from "../driver/bus.ts";
import { listVariables, pathOf } from "./variables.ts";
import { designArguments, MODEL_INPUTS, SHIM, verilate, verilatorRuntime } from "./verilate.ts";

const COMPILER = "x86_64-conda-linux-gnu-c++";
const RUNTIME = ["verilated", "verilated_threads", "verilated_cov"];
const LIBRARY = "model.so";
const VARIABLES = "variables.inc";

/** A build of the design that runs in this process, with its assertions on. */
export interface Model extends Shim {
  /** Writes what a simulation has covered. The model must count something. */
  cover(sim: unknown, file: string): void;
  /** The contents of every register and RAM, by name. */
  state(sim: unknown): Map<string, Buffer>;
}

/** What a model counts. Toggles make it ten times as slow. */
export type Coverage = keyof typeof COUNTERS;

const COUNTERS = {
  none: [],
  line: ["--coverage-line"],
  toggle: ["--coverage-line", "--coverage-toggle"],
};

/** Compiles a configuration unless it is up to date, and loads it. */
export async function nativeModel(
  name: ConfigurationName,
  coverage: Coverage = "none",
): Promise<Model> {
  const folder = join(ROOT, "target/rtl", coverage === "none" ? name : `${name}-${coverage}`);
  return withLock(folder, `the ${name} model`, async () => {
    const stampFile = join(folder, "stamp");
    const stamp = await fingerprint(ROOT, [
      ...MODEL_INPUTS,
      "rtl/sim/{native,variables}.ts",
      "scripts/tools/verilator.ts",
    ]);
    if (!existsSync(stampFile) || (await readFile(stampFile, "utf8")) !== stamp) {
      announce(`compiling the accelerator's ${name} model`);
      await rm(folder, { recursive: true, force: true });
      await compile(folder, designArguments(name), coverage);
      await writeFile(stampFile, stamp);
    }
    return load(folder);
  });
}

async function compile(folder: string, design: string[], coverage: Coverage): Promise<void> {
  const env = await verilatorEnvironment();
  const checks = ["--assert", "--x-assign", "unique", "--x-initial", "unique"];
  const { hot, cold } = await verilate(folder, [...checks, ...COUNTERS[coverage], ...design], env);
  const variables = (await listVariables(folder)).map((variable) => `VARIABLE(${variable})\n`);
  await writeFile(join(folder, VARIABLES), variables.join(""));

  const runtime = await verilatorRuntime(env);
  const options = [...runtime.options, "-fPIC", "-fvisibility=hidden"];
  const object = async (name: string, source: string, ...more: string[]): Promise<string> => {
    const own = [
      `-DVM_COVERAGE=${Number(coverage !== "none")}`,
      "-I",
      folder,
      "-o",
      join(folder, name),
    ];
    await run(COMPILER, [...options, ...more, ...own, "-c", source], env);
    return join(folder, name);
  };
  const objects = await Promise.all([
    object("hot.o", hot, "-O1", "-w"),
    object("cold.o", cold, "-O0", "-w"),
    object("shim.o", SHIM, "-O1", "-Wall", "-Wextra", "-Werror", "-Wno-invalid-offsetof"),
    runtimeObjects(RUNTIME.map(runtime.source), options, env),
  ]);
  // Node has loaded the system's C++ library, which may be older than this compiler's.
  const standalone = ["-static-libstdc++", "-static-libgcc", "-Wl,--exclude-libs,ALL", "-pthread"];
  await run(
    COMPILER,
    ["-shared", ...standalone, "-o", join(folder, LIBRARY), ...objects.flat()],
    env,
  );
}

async function runtimeObjects(
  sources: string[],
  options: string[],
  env: Environment,
): Promise<string[]> {
  const objectIn = (folder: string, at: number): string => join(folder, `${at}.o`);
  const folder = await installOnce({
    name: "verilator-runtime",
    label: "Verilator's runtime",
    pins: [...sources, ...options],
    async install(folder) {
      for (const [at, source] of sources.entries())
        await run(
          COMPILER,
          [...options, "-O1", "-w", "-c", source, "-o", objectIn(folder, at)],
          env,
        );
    },
  });
  return sources.map((_, at) => objectIn(folder, at));
}

async function load(folder: string): Promise<Model> {
  const library = koffi.load(join(folder, LIBRARY));
  const bind = (name: string, numbers: number, result = "void") =>
    library.func(`sim_${name}`, result, ["void *", ...Array(numbers).fill("uint32_t")]);
  const memory = koffi.view(library.func("void *sim_window()")(), WINDOW_BYTES);
  const [window, variable] = [new DataView(memory), bind("variable", 1, "uint32_t")];
  const listed = await readFile(join(folder, VARIABLES), "utf8");
  const paths = Array.from(listed.matchAll(/\((.*)\)/g), ([, name]) => pathOf(name));
  return {
    window: () => window,
    open: library.func("void *sim_open(uint32_t)"),
    close: bind("close", 0),
    reset: bind("reset", 0),
    stall: bind("stall", 3),
    offer: bind("offer", 2, "uint32_t"),
    abandon: bind("abandon", 1),
    collect: bind("collect", 1, "uint32_t"),
    run: bind("run", 3, "uint32_t"),
    failure: bind("failure", 0, "uint32_t"),
    cover(sim, file) {
      Buffer.from(memory).write(`${file}\0`);
      bind("cover", 0)(sim);
    },
    state: (sim) =>
      new Map(paths.map((path, at) => [path, Buffer.from(memory.slice(0, variable(sim, at)))])),
  };
}
