import { join } from "node:path";
import { condaInstall } from "../../server/toolchain/conda.ts";
import { installOnce } from "../../server/toolchain/install-once.ts";

const SPECS = ["nodejs 24.*"];

/** The path of the Node that benchmarks run under: node-seal, their peer, needs 22 or later. */
export async function benchmarkNode(): Promise<string> {
  const folder = await installOnce({
    name: "node",
    label: "Node 24",
    pins: SPECS,
    install: (folder) => condaInstall(folder, SPECS),
  });
  return join(folder, "bin", "node");
}
