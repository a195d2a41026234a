import { compileRtl } from "#platform";
import { type Shim, WINDOW_BYTES } from "../../../rtl/driver/bus.ts";

type Exports = Record<string, (...args: number[]) => number> & { memory: WebAssembly.Memory };

/** A copy of the simulated accelerator, with a memory of its own. */
export interface Instance {
  shim: Shim<number>;
  memory: WebAssembly.Memory;
}

let compiling: Promise<WebAssembly.Module> | undefined;

/** Loads the module, which nothing else does, and makes an instance of it. */
export async function instantiate(): Promise<Instance> {
  compiling ??= compileRtl().catch((error: unknown) => {
    compiling = undefined;
    throw error;
  });
  const module = await compiling;
  const exports = (await WebAssembly.instantiate(module, inertImports(module))).exports as Exports;
  const { memory } = exports;
  exports._initialize();
  const shim = {
    window: () => new DataView(memory.buffer, exports.sim_window(), WINDOW_BYTES),
    open: exports.sim_open,
    close: exports.sim_close,
    reset: exports.sim_reset,
    stall: exports.sim_stall,
    offer: exports.sim_offer,
    abandon: exports.sim_abandon,
    collect: exports.sim_collect,
    run: exports.sim_run,
    failure: exports.sim_failure,
  };
  return { shim, memory };
}

/**
 * Verilator's runtime links calls to files, clocks and the console. Each of them gets a function
 * that does nothing, so the module, which holds the key, has no way to write anything out.
 */
function inertImports(module: WebAssembly.Module): WebAssembly.Imports {
  const imports: WebAssembly.Imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module))
    imports[from] = { ...imports[from], [name]: () => 0 };
  return imports;
}
