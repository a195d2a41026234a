import { cp } from "node:fs/promises";
import { join } from "node:path";
import { ENGINE_FILE } from "../../server/engines/rust/file.ts";
import { ROOT } from "../root.ts";
import { run } from "../run.ts";
import { rustEnvironment } from "../tools/rust.ts";
import type { BuildStep } from "./step.ts";

export const engineStep: BuildStep = {
  label: "the native and GPU engines",
  inputs: [
    "server/engines/rust/{src,Cargo.toml}",
    "wasm/core",
    "gpu_kernels",
    "Cargo.{toml,lock}",
    "scripts/build/engine.ts",
    "scripts/tools/rust.ts",
  ],
  outputs: ["dist/engine"],
  async run() {
    const env = { ...(await rustEnvironment()), CARGO_TARGET_DIR: "target" };
    const options = ["--package", "veilcast-engine", "--profile", "engine", "--locked", "--quiet"];
    await run("cargo", ["build", ...options], env);
    await cp(join(ROOT, "target/engine", ENGINE_FILE), join(ROOT, "dist/engine", ENGINE_FILE));
  },
};
