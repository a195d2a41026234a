import { existsSync, realpathSync } from "node:fs";
import { mkdir, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { announce } from "../../server/toolchain/announce.ts";
import { condaInstall } from "../../server/toolchain/conda.ts";
import { installOnce } from "../../server/toolchain/install-once.ts";
import { chromiumLaunchOptions } from "../chromium.ts";
import type { Environment } from "../run.ts";

const LAVAPIPE = ["mesa-lavapipe ==26.2.3", "libvulkan-loader ==1.4.357.0"];
const LOADER = "libvulkan.so.1";
const SWIFTSHADER = "vk_swiftshader_icd.json";
/** Where distributions keep the Chromium that a script on the PATH starts. */
const PACKAGED = ["/usr/lib/chromium", "/usr/lib64/chromium-browser"];

/** Mesa's software adapter, on which the native tests take a third of SwiftShader's time. */
export async function lavapipeEnvironment(): Promise<Environment> {
  const folder = await installOnce({
    name: "lavapipe",
    label: "lavapipe, a software GPU",
    pins: LAVAPIPE,
    async install(folder) {
      await condaInstall(folder, LAVAPIPE);
      // The loader alone goes on the library path, so that nothing else is shadowed.
      await mkdir(join(folder, "loader"));
      await symlink(join(folder, "lib", LOADER), join(folder, "loader", LOADER));
    },
  });
  return onlyAdapter(
    join(folder, "share/vulkan/icd.d/lvp_icd.x86_64.json"),
    join(folder, "loader"),
  );
}

/** The software adapter that comes with Chromium. Dawn refuses some builds of lavapipe. */
export async function swiftShaderEnvironment(): Promise<Environment> {
  const { executablePath = "" } = await chromiumLaunchOptions();
  const folder = [dirname(realpathSync(executablePath)), ...PACKAGED].find((folder) =>
    existsSync(join(folder, SWIFTSHADER)),
  );
  if (folder !== undefined) return onlyAdapter(join(folder, SWIFTSHADER), folder);
  announce(`${executablePath} has no SwiftShader, so a test skips unless there is a GPU`);
  return {};
}

/** An environment in which Vulkan has this one driver, and GPU tests fail rather than skip. */
function onlyAdapter(driver: string, loaderFolder: string): Environment {
  return {
    VK_DRIVER_FILES: driver,
    // What older loaders call it.
    VK_ICD_FILENAMES: driver,
    LD_LIBRARY_PATH: [process.env.LD_LIBRARY_PATH, loaderFolder].filter(Boolean).join(delimiter),
    // Without it, drivers print errors about Wayland.
    XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR ?? tmpdir(),
    VEILCAST_REQUIRE_GPU: "1",
  };
}
