import { join } from "node:path";
import { condaInstall } from "../../server/toolchain/conda.ts";
import { installOnce } from "../../server/toolchain/install-once.ts";

export const YOSYS_VERSION = "0.69";

const SPECS = [`yosys ==${YOSYS_VERSION}`];

/** The path of Yosys. */
export async function yosys(): Promise<string> {
  const folder = await installOnce({
    name: "yosys",
    label: "Yosys",
    pins: SPECS,
    install: (folder) => condaInstall(folder, SPECS),
  });
  return join(folder, "bin", "yosys");
}
