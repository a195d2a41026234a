import { join } from "node:path";
import { condaInstall } from "../../server/toolchain/conda.ts";
import { installOnce } from "../../server/toolchain/install-once.ts";
import type { Environment } from "../run.ts";
import { pathWith } from "./path.ts";

const VERILATOR = "5.052";
const SPECS = [`verilator ==${VERILATOR}`];

/** An environment with the pinned `verilator`, and the `make` and C++ compiler that it calls. */
export async function verilatorEnvironment(): Promise<Environment> {
  const folder = await installOnce({
    name: "verilator",
    label: `Verilator ${VERILATOR}`,
    pins: SPECS,
    install: (folder) => condaInstall(folder, SPECS),
  });
  // Another installation's root would mix its headers with this one's output.
  return { PATH: pathWith([join(folder, "bin")]), VERILATOR_ROOT: undefined };
}
