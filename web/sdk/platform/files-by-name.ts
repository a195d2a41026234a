import type * as Relative from "./files.ts";

/** `files.ts` for dev servers. Vite 7's moves this module to a cache, where paths lead nowhere. */
export const FILES: typeof Relative.FILES = {
  worker: new URL("veilcast/worker.js", import.meta.url),
  "#wasm": new URL("veilcast/client.wasm", import.meta.url),
  "#wasm-gpu": new URL("veilcast/gpu.wasm", import.meta.url),
  rtl: new URL("veilcast/accelerator.wasm", import.meta.url),
};
