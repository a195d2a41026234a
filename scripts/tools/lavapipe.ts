import { mkdir, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { condaInstall } from "../../server/toolchain/conda.ts";
import { installOnce } from "../../server/toolchain/install-once.ts";
import type { Environment } from "../run.ts";

const SPECS = ["mesa-lavapipe ==26.2.3", "libvulkan-loader ==1.4.357.0"];
const LOADER = "libvulkan.so.1";

/**
 * An environment in which Vulkan has one adapter, Mesa's software one, and GPU tests fail rather
 * than skip. They take a third of the time that they do on SwiftShader.
 */
export async function lavapipeEnvironment(): Promise<Environment> {
  const folder = await installOnce({
    name: "lavapipe",
    label: "lavapipe, a software GPU",
    pins: SPECS,
    async install(folder) {
      await condaInstall(folder, SPECS);
      // The loader alone goes on the library path, so that nothing else is shadowed.
      await mkdir(join(folder, "loader"));
      await symlink(join(folder, "lib", LOADER), join(folder, "loader", LOADER));
    },
  });
  const driver = join(folder, "share/vulkan/icd.d/lvp_icd.x86_64.json");
  const libraries = [join(folder, "loader"), process.env.LD_LIBRARY_PATH];
  return {
    VK_DRIVER_FILES: driver,
    LD_LIBRARY_PATH: libraries.filter(Boolean).join(delimiter),
    // Without it, drivers print errors about Wayland.
    XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR ?? tmpdir(),
    VEILCAST_REQUIRE_GPU: "1",
  };
}
