import { run } from "../run.ts";
import { wasmEnvironment } from "../tools/rust.ts";
import type { BuildStep } from "./step.ts";

const TARGET = "wasm32-unknown-unknown";
const MODULE = `target/${TARGET}/release/veilcast_wasm.wasm`;

export const wasmStep: BuildStep = {
  label: "the Wasm module",
  inputs: ["wasm", "Cargo.{toml,lock}", ".cargo", "scripts/build/wasm.ts", "scripts/tools/rust.ts"],
  outputs: ["dist/wasm"],
  async run() {
    const env = { ...(await wasmEnvironment()), CARGO_TARGET_DIR: "target" };
    const options = ["--release", "--target", TARGET, "--locked", "--quiet"];
    await run("cargo", ["build", "-p", "veilcast-wasm", ...options], env);
    const output = ["--out-dir", "dist/wasm", "--out-name", "veilcast"];
    await run("wasm-bindgen", ["--target", "web", ...output, MODULE], env);
  },
};
