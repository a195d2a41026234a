import { wasmSource } from "#platform";
import instantiate from "#wasm";
import { VeilcastError } from "./errors.ts";

let loading: Promise<unknown> | undefined;

/** Loads the core, once. Nothing from `#wasm` may be called before this resolves. */
export async function loadWasm(): Promise<void> {
  loading ??= instantiate({ module_or_path: wasmSource("#wasm") }).catch((error: unknown) => {
    loading = undefined;
    throw VeilcastError.from(error, "internal", "The Wasm module did not load");
  });
  await loading;
}
