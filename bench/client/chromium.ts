import { fileURLToPath } from "node:url";
import { chromium, type Page as Tab } from "@playwright/test";
import { createServer } from "vite";
import { chromiumLaunchOptions } from "../../scripts/chromium.ts";
import { CHECKOUT } from "../checkout.ts";
import type { Measurements, Setting } from "./measure.ts";
import type * as Page from "./page.ts";

/** An isolated page gets a clock of 5 µs, not 100, and the shared memory that tfhe needs. */
const ISOLATION = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
};

export function measureInChromium(setting: Setting): Promise<[string, Measurements]> {
  return inChromium(async (page, version) => {
    const module = await page.evaluateHandle<typeof Page>('import("/dist/bench/client/page.js")');
    const measurements = await module.evaluate((page, given) => page.measureHere(given), setting);
    return [`Chromium ${version}`, measurements];
  });
}

/** Lends `use` a blank page that can import the checkout's modules. */
export async function inChromium<T>(
  use: (page: Tab, version: number) => Promise<T>,
  args: readonly string[] = [],
): Promise<T> {
  const vite = await createServer({
    configFile: false,
    root: fileURLToPath(CHECKOUT),
    logLevel: "error",
    // The peers find their Wasm beside their own files, so they are served unbundled.
    optimizeDeps: { noDiscovery: true },
    server: { host: "127.0.0.1", port: 0, headers: ISOLATION, watch: null, hmr: false },
  });
  const browser = await chromium.launch(await chromiumLaunchOptions(args));
  try {
    const [origin] = (await vite.listen()).resolvedUrls?.local ?? [];
    const page = await browser.newPage();
    await page.goto(`${origin}bench/client/blank.html`);
    return await use(page, Number.parseInt(browser.version(), 10));
  } finally {
    await Promise.all([browser.close(), vite.close()]);
  }
}
