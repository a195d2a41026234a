import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type * as Relative from "./files.ts";

// Not by `new URL`, for which Next.js gives a web address even on the server.
const DIST = join(fileURLToPath(import.meta.url), "../../../..");

/** `files.ts` for Node, which reads them from the installed package. */
export const FILES: Omit<typeof Relative.FILES, "worker"> = {
  "#wasm": pathToFileURL(join(DIST, "wasm/client_bg.wasm")),
  "#wasm-gpu": pathToFileURL(join(DIST, "wasm/gpu_bg.wasm")),
  rtl: pathToFileURL(join(DIST, "rtl-wasm/accelerator.wasm")),
};
