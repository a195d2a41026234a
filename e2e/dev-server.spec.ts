import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";
import { createServer } from "vite";
import { App } from "./support/app.ts";
import { errorOf } from "./support/compare.ts";
import { test as base } from "./support/fixtures.ts";

const test = base.extend({
  async devUrl({ server }, use, testInfo) {
    process.env.VEILCAST_SERVER = server.url;
    const vite = await createServer({
      configFile: fileURLToPath(new URL("../web/app/vite.config.ts", import.meta.url)),
      // Empty, as on a first run, when Vite has yet to find the worker's dependencies.
      cacheDir: testInfo.outputPath("vite"),
      server: { host: "127.0.0.1", port: 0 },
      logLevel: "warn",
    });
    delete process.env.VEILCAST_SERVER;
    await vite.listen();
    await use(new URL(vite.resolvedUrls.local[0]).origin);
    await vite.close();
  },
});

test("the page works from Vite's dev server", async ({ devUrl, page }) => {
  const app = new App(page, devUrl);
  await app.open({ pipeline: "blur", lane: "live" });
  const { sent, result } = await app.result({ pipeline: "blur", lane: "live" });
  // Vite's proxy complains of a socket that closes in mid-frame.
  await page.getByRole("button", { name: "Pause" }).click();
  await expect(page.locator("#status")).toHaveAttribute("data-in-flight", "0");
  await page.close();
  expect(new Set(sent.data).size).toBeGreaterThan(100);
  expect(errorOf(result, "blur", sent)).toBeLessThanOrEqual(1);
});
