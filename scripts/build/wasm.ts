import { run } from "../run.ts";
import { wasmEnvironment } from "../tools/rust.ts";
import type { BuildStep } from "./step.ts";

const TARGET = "wasm32-unknown-unknown";
const MODULES = ["client", "server", "gpu"];

export const wasmStep: BuildStep = {
  label: "the Wasm modules",
  inputs: [
    "wasm",
    "gpu_kernels",
    "Cargo.{toml,lock}",
    ".cargo",
    "scripts/build/wasm.ts",
    "scripts/tools/rust.ts",
  ],
  outputs: ["dist/wasm"],
  async run() {
    const env = { ...(await wasmEnvironment()), CARGO_TARGET_DIR: "target" };
    const options = ["--release", "--target", TARGET, "--locked", "--quiet"];
    const packages = MODULES.flatMap((name) => ["--package", `veilcast-${name}`]);
    await run("cargo", ["build", ...packages, ...options], env);
    for (const name of MODULES) {
      const built = `target/${TARGET}/release/veilcast_${name}.wasm`;
      const output = ["--out-dir", "dist/wasm", "--out-name", name];
      const trim = ["--remove-name-section", "--remove-producers-section"];
      await run("wasm-bindgen", ["--target", "web", ...trim, ...output, built], env);
    }
  },
};
