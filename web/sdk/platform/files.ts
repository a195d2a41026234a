/**
 * What the SDK loads as it runs, as seen from dist/. Bundlers know this form, and copy each file
 * without looking inside it. None of the files refers to another.
 */
export const FILES = {
  worker: new URL("../../../browser/worker.js", import.meta.url),
  "#wasm": new URL("../../../wasm/client_bg.wasm", import.meta.url),
  "#wasm-gpu": new URL("../../../wasm/gpu_bg.wasm", import.meta.url),
  rtl: new URL("../../../rtl-wasm/accelerator.wasm", import.meta.url),
};
