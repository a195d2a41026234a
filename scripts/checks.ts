import { lintArguments } from "../rtl/sim/verilate.ts";
import { openfhePython } from "../server/toolchain/python.ts";
import { type Environment, run } from "./run.ts";
import { lavapipeEnvironment } from "./tools/lavapipe.ts";
import { pathWith } from "./tools/path.ts";
import { pythonToolsFolder } from "./tools/python.ts";
import { firmwareEnvironment, rustEnvironment } from "./tools/rust.ts";
import { verilatorEnvironment } from "./tools/verilator.ts";

export interface Check {
  /** Whether the check reads dist/. */
  needsBuild?: true;
  /** Installs the check's tools, and gives the environment that finds them. */
  setUp?(): Promise<Environment>;
  /** Each is a program and its arguments, parted by spaces. */
  commands: readonly string[];
}

async function pythonTools(): Promise<Environment> {
  return { PATH: pathWith([await pythonToolsFolder()]) };
}

/** The server would install OpenFHE itself, but against some test's time limit. */
async function openfhe(): Promise<Environment> {
  await openfhePython();
  return {};
}

const FIRMWARE =
  "--package veilcast-edge --features firmware --profile firmware --locked --quiet " +
  "--target thumbv6m-none-eabi -Zbuild-std=core --target-dir target/edge";

async function rustWithGpu(): Promise<Environment> {
  return { ...(await rustEnvironment()), ...(await lavapipeEnvironment()) };
}

/** Everything that `npm test` runs, quickest first. */
export const CHECKS: Record<string, Check> = {
  biome: { commands: ["biome check --error-on-warnings"] },
  rustfmt: { setUp: rustEnvironment, commands: ["cargo fmt --all --check"] },
  clippy: {
    setUp: rustEnvironment,
    commands: [
      "cargo clippy --workspace --locked --quiet --all-targets -- -D warnings",
      "cargo clippy --workspace --exclude veilcast-engine --locked --quiet --target wasm32-unknown-unknown -- -D warnings",
    ],
  },
  edge: {
    setUp: firmwareEnvironment,
    commands: [`cargo clippy ${FIRMWARE} -- -D warnings`, `cargo build ${FIRMWARE}`],
  },
  ruff: { setUp: pythonTools, commands: ["ruff check", "ruff format --check"] },
  verilator: {
    setUp: verilatorEnvironment,
    commands: lintArguments().map((args) => `verilator ${args.join(" ")}`),
  },
  tsc: {
    needsBuild: true,
    commands: [
      "tsc --noEmit --project tsconfig.json",
      "tsc --noEmit --project tsconfig.scripts.json",
      "tsc --noEmit --project web/app/tsconfig.json",
    ],
  },
  mypy: { setUp: pythonTools, commands: ["mypy"] },
  cargo: {
    setUp: rustWithGpu,
    commands: [
      "cargo test --package veilcast-core --package veilcast-variants --locked --quiet",
      // In the profile that the build has already compiled wgpu for.
      "cargo test --package veilcast-kernels --package veilcast-engine --profile engine --locked --quiet",
    ],
  },
  quick: {
    needsBuild: true,
    setUp: lavapipeEnvironment,
    commands: ["vitest run --project quick"],
  },
  pytest: { needsBuild: true, setUp: pythonTools, commands: ["pytest"] },
  rtl: { setUp: verilatorEnvironment, commands: ["npm run --silent rtl -- test"] },
  openfhe: {
    needsBuild: true,
    setUp: async () => ({ ...(await openfhe()), ...(await lavapipeEnvironment()) }),
    // Each file starts a worker that takes gigabytes.
    commands: ["vitest run --project openfhe --maxWorkers=2"],
  },
  playwright: { needsBuild: true, setUp: openfhe, commands: ["playwright test"] },
};

/** Runs a check's commands in turn, and throws at the first that fails. */
export async function runCheck(check: Check): Promise<void> {
  const env = await check.setUp?.();
  for (const command of check.commands) {
    const [program, ...args] = command.split(" ");
    await run(program, args, env);
  }
}
