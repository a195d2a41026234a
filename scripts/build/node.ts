import { chmod, cp } from "node:fs/promises";
import { join } from "node:path";
import { glob } from "tinyglobby";
import manifest from "../../package.json" with { type: "json" };
import { ROOT } from "../root.ts";
import { run } from "../run.ts";
import { BROWSER_FOLDER, bundleForBrowsers } from "./browser.ts";
import { TEST_FILES } from "./fingerprint.ts";
import type { BuildStep } from "./step.ts";

/** The built `veilcast` command. */
export const COMMAND = join(ROOT, manifest.bin.veilcast);

// Of scripts/ and rtl/, tsc emits only what the others import.
const SOURCES = ["web/sdk", "server", "bench", "scripts", "rtl"];

export const nodeStep: BuildStep = {
  label: "the SDK and the server",
  inputs: [
    ...SOURCES,
    "!rtl/**/*.{sv,vlt}",
    "dist/wasm",
    "dist/rtl-wasm",
    "tsconfig.json",
    "package.json",
    "package-lock.json",
  ],
  outputs: [...SOURCES.map((folder) => `dist/${folder}`), BROWSER_FOLDER],
  async run() {
    for (const file of await glob("{server,bench}/**/*.py", { cwd: ROOT, ignore: TEST_FILES })) {
      await cp(join(ROOT, file), join(ROOT, "dist", file));
    }
    await run("tsc", ["--project", "tsconfig.json"]);
    await chmod(COMMAND, 0o755);
    await bundleForBrowsers();
  },
};
