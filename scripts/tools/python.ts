import { join } from "node:path";
import { execa } from "execa";
import { RATTLER } from "../../server/toolchain/conda.ts";
import { installOnce } from "../../server/toolchain/install-once.ts";
import { pipInstall } from "../../server/toolchain/pip.ts";
import { openfhePython } from "../../server/toolchain/python.ts";

// py-rattler is here so that mypy can check the installer against its types.
const WHEELS = ["pytest==9.2.0", "ruff==0.17.8", "mypy==2.5.0", RATTLER];

/** The folder that holds pytest, Ruff, mypy, and a `python` that also sees OpenFHE. */
export async function pythonToolsFolder(): Promise<string> {
  const base = await openfhePython();
  const folder = await installOnce({
    name: "python-tools",
    label: "pytest, Ruff and mypy",
    pins: [base, ...WHEELS],
    async install(folder) {
      await execa(base, ["-I", "-m", "venv", "--system-site-packages", "--without-pip", folder]);
      await pipInstall(join(folder, "bin", "python"), WHEELS);
    },
  });
  return join(folder, "bin");
}
