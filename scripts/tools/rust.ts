import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { condaInstall } from "../../server/toolchain/conda.ts";
import { installOnce } from "../../server/toolchain/install-once.ts";
import type { Environment } from "../run.ts";
import { pathWith } from "./path.ts";

const RUST = "1.96.0";
/** Must equal the version of the `wasm-bindgen` crate in Cargo.lock. */
const WASM_BINDGEN = "0.2.132";

/** An environment in which `cargo` is the pinned Rust, with its Wasm target. */
export function rustEnvironment(): Promise<Environment> {
  return rustWith("rust-std-wasm32-unknown-unknown", "its Wasm target");
}

/**
 * An environment in which `cargo -Zbuild-std` works, since conda-forge has no microcontroller
 * target. It stands apart because Rust puts the source's path, if present, into what it builds.
 */
export async function firmwareEnvironment(): Promise<Environment> {
  return { ...(await rustWith("rust-src", "its library's source")), RUSTC_BOOTSTRAP: "1" };
}

async function rustWith(component: string, described: string): Promise<Environment> {
  const specs = [`rust ==${RUST}`, `${component} ==${RUST}`];
  const folder = await installOnce({
    name: "rust",
    label: `Rust ${RUST} with ${described}`,
    pins: specs,
    install: (folder) => condaInstall(folder, specs),
  });
  const bin = join(folder, "bin");
  // Unless its home's bin folder is on the PATH, Cargo looks there first, and finds rustup's
  // `cargo-clippy` and `cargo-fmt`.
  const cargoHome = process.env.CARGO_HOME ?? join(homedir(), ".cargo");
  return {
    PATH: [pathWith([bin]), join(cargoHome, "bin")].join(delimiter),
    CARGO: join(bin, "cargo"),
    RUSTC: join(bin, "rustc"),
    RUSTDOC: join(bin, "rustdoc"),
    RUSTFMT: join(bin, "rustfmt"),
    // Either would replace the flags in .cargo/config.toml, and silently turn Wasm SIMD off.
    RUSTFLAGS: undefined,
    CARGO_ENCODED_RUSTFLAGS: undefined,
  };
}

/** `rustEnvironment`, with `wasm-bindgen` as well. */
export async function wasmEnvironment(): Promise<Environment> {
  const rust = await rustEnvironment();
  const crate = `wasm-bindgen-cli@${WASM_BINDGEN}`;
  // An unoptimised build compiles several times sooner, and is quick enough on a small module.
  const options = ["--locked", "--debug", "--quiet", "--bin", "wasm-bindgen"];
  const folder = await installOnce({
    name: "wasm-bindgen",
    label: `wasm-bindgen ${WASM_BINDGEN} (compiles for a minute or two)`,
    pins: [crate],
    install: (folder) =>
      execa("cargo", ["install", crate, ...options, "--root", folder], {
        env: { ...rust, CARGO_PROFILE_DEV_DEBUG: "false" },
      }),
  });
  return { ...rust, PATH: pathWith([join(folder, "bin")], rust.PATH) };
}
