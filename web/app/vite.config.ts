import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

/** The `veilcast serve` behind the dev server. */
const SERVER = process.env.VEILCAST_SERVER ?? "http://127.0.0.1:8420";

export default defineConfig({
  root: fileURLToPath(new URL(".", import.meta.url)),
  base: "./",
  worker: { format: "es" },
  build: {
    outDir: "../../dist/page",
    emptyOutDir: true,
    target: "es2022",
    // The content security policy refuses scripts and Wasm from data: addresses.
    assetsInlineLimit: 0,
  },
  server: {
    proxy: {
      "^/stream($|\\?)": { target: SERVER, ws: true },
      "^/(pipelines|engines)$": { target: SERVER },
    },
  },
});
