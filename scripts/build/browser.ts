import { copyFile, readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { ROOT } from "../root.ts";

export const BROWSER_FOLDER = "dist/browser";

const SDK = "dist/web/sdk";
const COMMON: BuildOptions = {
  absWorkingDir: ROOT,
  outdir: BROWSER_FOLDER,
  bundle: true,
  minify: true,
  target: "es2022",
  logLevel: "warning",
};

/** Fills a folder that a page can use as it is: the SDK, its worker and its Wasm modules. */
export async function bundleForBrowsers(): Promise<void> {
  // One file with no imports, which users' bundlers need only copy.
  await build({
    ...COMMON,
    entryPoints: [`${SDK}/session/worker.js`],
    format: "iife",
    plugins: [filesFromThePage],
    // The Wasm glue's own default, which the SDK never takes.
    define: { "import.meta.url": "undefined" },
  });
  await build({
    ...COMMON,
    entryPoints: { veilcast: `${SDK}/index.js`, core: `${SDK}/core.js` },
    format: "esm",
    splitting: true,
    conditions: ["production"],
    plugins: [filesAlongside],
  });
}

const filesFromThePage: Plugin = {
  name: "files from the page",
  setup({ onResolve }) {
    const path = join(ROOT, SDK, "platform/files-in-worker.js");
    onResolve({ filter: /^#files$/ }, () => ({ path }));
  },
};

const FILE_PATH = /(?<=new URL\(")[^"]+/g;

/** Copies the files that the SDK names into the folder, and makes it look for them there. */
const filesAlongside: Plugin = {
  name: "files alongside",
  setup({ onLoad }) {
    onLoad({ filter: /platform\/files\.js$/ }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      for (const [file] of source.matchAll(FILE_PATH)) {
        await copyFile(join(dirname(path), file), join(ROOT, BROWSER_FOLDER, basename(file)));
      }
      return { contents: source.replace(FILE_PATH, (file) => basename(file)) };
    });
  },
};
