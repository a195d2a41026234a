import type * as Relative from "./files.ts";

/**
 * `files.ts` for the dev server of Vite before 8, which moves this module to a cache, where paths
 * lead nowhere. It is known by resolving with neither the development nor the production condition.
 */
export const FILES: typeof Relative.FILES = {
  worker: new URL("veilcast/worker.js", import.meta.url),
  "#wasm": new URL("veilcast/client.wasm", import.meta.url),
  "#wasm-gpu": new URL("veilcast/gpu.wasm", import.meta.url),
  rtl: new URL("veilcast/accelerator.wasm", import.meta.url),
};
