import { appendFile, mkdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { ConfigurationName } from "../../rtl/design.ts";
import {
  designArguments,
  MODEL_INPUTS,
  SHIM,
  verilate,
  verilatorRuntime,
} from "../../rtl/sim/verilate.ts";
import { ROOT } from "../root.ts";
import { run } from "../run.ts";
import { emscriptenEnvironment } from "../tools/emscripten.ts";
import type { BuildStep } from "./step.ts";

/** With a unit for each direction, both of the boot lane's secrets stay loaded. */
const CONFIGURATION: ConfigurationName = "video-duplex";
const WORK = join(ROOT, "target/rtl/wasm");
const OUTPUT = "dist/rtl-wasm";
const RTL_MODULE = join(ROOT, OUTPUT, "accelerator.wasm");

/** The module is loaded with no JavaScript glue. */
const LINK = ["--no-entry", "-sSTANDALONE_WASM", "-sALLOW_MEMORY_GROWTH", "-sSTACK_SIZE=1MB"];

export const rtlStep: BuildStep = {
  label: "the simulated accelerator",
  inputs: [...MODEL_INPUTS, "scripts/build/rtl.ts", "scripts/tools/{emscripten,verilator}.ts"],
  outputs: [OUTPUT],
  async run() {
    const env = await emscriptenEnvironment();
    await rm(WORK, { recursive: true, force: true });
    const speed = ["--no-assert", "--x-assign", "fast", "--x-initial", "fast"];
    const { hot, cold } = await verilate(WORK, [...speed, ...designArguments(CONFIGURATION)], env);
    const runtime = await verilatorRuntime(env);
    const options = [...runtime.options, "-I", WORK, "-w", "-DVL_IGNORE_UNKNOWN_ARCH"];
    const sources = [hot, cold, SHIM, ...["verilated", "verilated_threads"].map(runtime.source)];
    const objects = await Promise.all(
      sources.map(async (source, at) => {
        const [object, level] = [
          join(WORK, `${at}.o`),
          [hot, SHIM].includes(source) ? "-O2" : "-O1",
        ];
        await run("em++", [...options, level, "-c", source, "-o", object], env);
        return object;
      }),
    );
    await mkdir(join(ROOT, OUTPUT), { recursive: true });
    await run("em++", ["-O2", "-Wno-version-check", ...LINK, ...objects, "-o", RTL_MODULE], env);
  },
};

/** If not, it leaves an empty file in the module's place, since bundlers look for one. */
export async function rtlWasBuilt(): Promise<boolean> {
  await mkdir(join(ROOT, OUTPUT), { recursive: true });
  await appendFile(RTL_MODULE, "");
  return (await stat(RTL_MODULE)).size > 0;
}
