import { join } from "node:path";
import { condaInstall } from "../../server/toolchain/conda.ts";
import { installOnce } from "../../server/toolchain/install-once.ts";
import type { Environment } from "../run.ts";
import { pathWith } from "./path.ts";
import { verilatorEnvironment } from "./verilator.ts";

const EMSCRIPTEN = "4.0.9";
const BINARYEN = "121";

/** `verilatorEnvironment`, with `em++` as well. */
export async function emscriptenEnvironment(): Promise<Environment> {
  const verilator = await verilatorEnvironment();
  const emscripten = await install("emscripten", "Emscripten", EMSCRIPTEN);
  // Emscripten's package brings Binaryen 117, which cannot link its optimised output.
  const binaryen = await install("binaryen", "Binaryen", BINARYEN);
  return {
    ...verilator,
    PATH: pathWith([join(emscripten, "bin")], verilator.PATH),
    EM_BINARYEN_ROOT: binaryen,
    // It would narrate the filling of its cache.
    EMCC_LOGGING: "0",
  };
}

function install(name: string, label: string, version: string): Promise<string> {
  const specs = [`${name} ==${version}`];
  return installOnce({
    name,
    label: `${label} ${version}`,
    pins: specs,
    install: (folder) => condaInstall(folder, specs),
  });
}
