import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { cacheFolder } from "./cache.ts";
import { installOnce } from "./install-once.ts";
import { pipInstall } from "./pip.ts";

export const RATTLER = "py-rattler==0.30.2";

const INSTALLER = fileURLToPath(new URL("conda_install.py", import.meta.url));

/** Installs conda-forge packages into `folder`. The user needs no conda of their own. */
export async function condaInstall(folder: string, specs: readonly string[]): Promise<void> {
  const downloads = join(cacheFolder(), "conda-packages");
  await execa(await rattlerPython(), ["-I", INSTALLER, folder, downloads, ...specs], {
    stdin: "ignore",
  });
}

async function rattlerPython(): Promise<string> {
  const system = await systemPython();
  const folder = await installOnce({
    name: "rattler",
    label: "the conda-forge installer",
    // A venv only links to its interpreter, so it breaks when that one is upgraded or removed.
    pins: [RATTLER, system],
    async install(folder) {
      await execa("python3", ["-I", "-m", "venv", folder]);
      await pipInstall(join(folder, "bin", "python"), [RATTLER]);
    },
  });
  return join(folder, "bin", "python");
}

/** Names the `python3` on the PATH, after checking that it can run the installer. */
async function systemPython(): Promise<string> {
  const probe =
    "import ensurepip, sys; assert sys.version_info >= (3, 10); print(sys.base_prefix, sys.version)";
  const { failed, stdout } = await execa("python3", ["-I", "-c", probe], { reject: false });
  if (failed) {
    throw new Error(
      "Set-up needs `python3` on the PATH, version 3.10 or later, with its venv module. " +
        "On Debian or Ubuntu: sudo apt install python3-venv",
    );
  }
  return stdout;
}
