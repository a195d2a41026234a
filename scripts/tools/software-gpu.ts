import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { announce } from "../../server/toolchain/announce.ts";
import { chromiumLaunchOptions } from "../chromium.ts";
import type { Environment } from "../run.ts";

const DRIVER = "vk_swiftshader_icd.json";
/** Where distributions keep the Chromium that a script on the PATH starts. */
const PACKAGED = ["/usr/lib/chromium", "/usr/lib64/chromium-browser"];

/**
 * An environment in which Vulkan has one adapter: SwiftShader, which Chromium ships with a loader.
 * GPU tests then fail rather than skip if they find no adapter.
 */
export async function softwareGpuEnvironment(): Promise<Environment> {
  const { executablePath = "" } = await chromiumLaunchOptions();
  const folder = [dirname(realpathSync(executablePath)), ...PACKAGED].find((folder) =>
    existsSync(join(folder, DRIVER)),
  );
  if (folder === undefined) {
    announce(`${executablePath} has no SwiftShader, so GPU tests skip unless there is a GPU`);
    return {};
  }
  return {
    VK_DRIVER_FILES: join(folder, DRIVER),
    // What older loaders call it.
    VK_ICD_FILENAMES: join(folder, DRIVER),
    LD_LIBRARY_PATH: [process.env.LD_LIBRARY_PATH, folder].filter(Boolean).join(delimiter),
    // Without it, the driver prints errors about Wayland.
    XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR ?? tmpdir(),
    VEILCAST_REQUIRE_GPU: "1",
  };
}
