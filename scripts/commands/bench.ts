import { type BuildStep, runIfStale } from "../build/step.ts";
import { ROOT } from "../root.ts";
import { handOver, run } from "../run.ts";
import { benchmarkNode } from "../tools/node.ts";
import { wasmEnvironment } from "../tools/rust.ts";
import { buildEssentials } from "./build.ts";

const TARGET = "wasm32-unknown-unknown";

const variantsStep: BuildStep = {
  label: "the paper's variants",
  inputs: ["bench/paper/variants", "wasm/core", "Cargo.{toml,lock}", ".cargo", "scripts/tools"],
  // Outside dist/, which is what the package ships.
  outputs: ["target/variants"],
  async run() {
    const env = { ...(await wasmEnvironment()), CARGO_TARGET_DIR: "target" };
    const options = ["--release", "--target", TARGET, "--locked", "--quiet"];
    await run("cargo", ["build", "--package", "veilcast-variants", "--examples", ...options], env);
    const built = `target/${TARGET}/release/examples/variants.wasm`;
    await run("wasm-bindgen", ["--target", "web", "--out-dir", "target/variants", built], env);
  },
};

/** `npm run bench [-- NAME...]`: builds, then runs the benchmarks. */
export async function bench(names: string[]): Promise<void> {
  await buildEssentials();
  if (names.length === 0 || names.includes("paper")) {
    await runIfStale(ROOT, "variants", variantsStep);
  }
  await handOver(await benchmarkNode(), ["dist/bench/main.js", ...names]);
}
