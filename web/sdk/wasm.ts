import { wasmSource } from "#platform";
import instantiate from "#wasm";

let loading: Promise<unknown> | undefined;

/** Loads the core, once. Nothing from `#wasm` may be called before this resolves. */
export async function loadWasm(): Promise<void> {
  loading ??= instantiate({ module_or_path: wasmSource("#wasm") }).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  await loading;
}
