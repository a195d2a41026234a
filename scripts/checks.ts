import { lintArguments } from "../rtl/sim/verilate.ts";
import { openfhePython } from "../server/toolchain/python.ts";
import { chromiumLaunchOptions } from "./chromium.ts";
import { type Environment, run, runWhenIdle } from "./run.ts";
import { lavapipeEnvironment } from "./tools/lavapipe.ts";
import { pathWith } from "./tools/path.ts";
import { pythonToolsFolder } from "./tools/python.ts";
import { firmwareEnvironment, rustEnvironment } from "./tools/rust.ts";
import { verilatorEnvironment } from "./tools/verilator.ts";

export interface Check {
  /** Whether the check reads dist/. */
  needsBuild?: true;
  /** Whether it has no time limits, and so can run on whatever the other checks leave idle. */
  patient?: true;
  /** Whether it runs only when it is named. */
  onRequest?: true;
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

const CORE_CRATES = "--package veilcast-core --package veilcast-variants --locked --quiet";
/** In the profile that the build has already compiled wgpu for. */
const ENGINE_CRATES =
  "--package veilcast-kernels --package veilcast-engine --profile engine --locked --quiet";

async function browserAndOpenfhe(): Promise<Environment> {
  await chromiumLaunchOptions();
  return openfhe();
}

async function rustWithGpu(): Promise<Environment> {
  return { ...(await rustEnvironment()), ...(await lavapipeEnvironment()) };
}

/** Everything that `npm test` runs, quickest first. */
export const CHECKS: Record<string, Check> = {
  biome: { commands: ["biome check --error-on-warnings"] },
  rustfmt: { setUp: rustEnvironment, commands: ["cargo fmt --all --check"] },
  clippy: {
    patient: true,
    setUp: rustEnvironment,
    // Each crate for its own targets, in the build's profiles, whose macros are already compiled.
    commands: [
      `cargo clippy ${ENGINE_CRATES} --all-targets -- -D warnings`,
      `cargo clippy ${CORE_CRATES} --all-targets -- -D warnings`,
      "cargo clippy --workspace --exclude veilcast-engine --release --locked --quiet --target wasm32-unknown-unknown -- -D warnings",
    ],
  },
  edge: {
    patient: true,
    setUp: firmwareEnvironment,
    commands: [`cargo clippy ${FIRMWARE} -- -D warnings`, `cargo build ${FIRMWARE}`],
  },
  ruff: { setUp: pythonTools, commands: ["ruff check", "ruff format --check"] },
  verilator: {
    patient: true,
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
  package: {
    needsBuild: true,
    patient: true,
    setUp: async () => ({ npm_config_ignore_scripts: "true" }),
    commands: [
      "publint --strict",
      "attw --pack --profile esm-only --entrypoints . core server --no-summary",
    ],
  },
  mypy: { setUp: pythonTools, commands: ["mypy"] },
  cargo: {
    patient: true,
    setUp: rustWithGpu,
    commands: [`cargo test ${CORE_CRATES}`, `cargo test ${ENGINE_CRATES}`],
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
  playwright: {
    needsBuild: true,
    setUp: browserAndOpenfhe,
    commands: ["playwright test --grep-invert @slow"],
  },
  install: { onRequest: true, commands: ["playwright test --grep @slow"] },
};

/** Runs a check's commands in turn, and throws at the first that fails. */
export async function runCheck(check: Check, whenIdle: boolean): Promise<void> {
  const env = await check.setUp?.();
  for (const command of check.commands) {
    const [program, ...args] = command.split(" ");
    await (whenIdle ? runWhenIdle : run)(program, args, env);
  }
}
