import { join } from "node:path";
import { execa } from "execa";
import { condaInstall } from "./conda.ts";
import { installOnce } from "./install-once.ts";
import { pipInstall } from "./pip.ts";

// OpenFHE's wheel holds a module built for CPython 3.10 on Linux x86-64, whatever its tags say.
const INTERPRETER = ["python 3.10.*", "pip"];
const WHEELS = ["openfhe==1.6.1.0.22.4", "numpy==2.2.6", "msgpack==1.2.4"];

export function hasWheel(): boolean {
  return process.platform === "linux" && process.arch === "x64";
}

/** The path of a Python that has OpenFHE, NumPy and msgpack. The first call installs it. */
export async function openfhePython(): Promise<string> {
  if (!hasWheel()) {
    throw new Error(
      `The openfhe engine needs Linux on x86-64, and this is ${process.platform} on ${process.arch}. ` +
        "Clients run anywhere, and can connect to a server on another machine.",
    );
  }
  const folder = await installOnce({
    name: "openfhe",
    label: "Python 3.10 with OpenFHE",
    pins: [...INTERPRETER, ...WHEELS],
    async install(folder) {
      const python = join(folder, "bin", "python");
      await condaInstall(folder, INTERPRETER);
      await pipInstall(python, WHEELS);
      // pip accepts the wheel on systems whose C library is too old to load it.
      await execa(python, ["-I", "-c", "import openfhe"]);
    },
  });
  return join(folder, "bin", "python");
}
