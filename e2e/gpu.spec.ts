import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";
import { createServer } from "vite";
import { chromiumLaunchOptions } from "../scripts/chromium.ts";
import { test as base } from "./support/fixtures.ts";

const test = base.extend({
  /** A blank page that can import the checkout's modules, and has Chromium's software adapter. */
  async blank({ page }, use, testInfo) {
    const vite = await createServer({
      configFile: false,
      root: fileURLToPath(new URL("..", import.meta.url)),
      cacheDir: testInfo.outputPath("vite"),
      optimizeDeps: { noDiscovery: true },
      server: { host: "127.0.0.1", port: 0, watch: null, hmr: false },
      logLevel: "warn",
    });
    await vite.listen();
    await page.goto(`${vite.resolvedUrls.local[0]}package.json`);
    const found = await page.evaluate(async () => Boolean(await navigator.gpu?.requestAdapter()));
    if (found) await use(page);
    await page.close();
    await vite.close();
    test.skip(!found, "This Chromium has no WebGPU adapter.");
  },
});
test.use({ launchOptions: await chromiumLaunchOptions(["--enable-unsafe-webgpu"]) });

// Compiling for the software adapter takes most of the time. Keys use wide words on both presets.
for (const preset of [
  { name: "video", number: 1, lanes: ["boot", "live"], keys: false },
  { name: "deep", number: 2, lanes: ["boot"], keys: true },
]) {
  test(`the kernels match the core on ${preset.name}`, async ({ blank }) => {
    test.slow();
    const outcomes = await blank.evaluate(async (preset) => {
      const { parity } = await import("/e2e/support/gpu-parity.ts");
      const core = await import("/dist/wasm/client.js");
      const kernels = await import("/dist/wasm/gpu.js");
      await Promise.all([core.default(), kernels.default()]);
      return parity(core, kernels, await kernels.Device.open(), preset);
    }, preset);
    expect(Object.keys(outcomes)).toHaveLength(preset.keys ? 5 : 6);
    expect(Object.entries(outcomes).filter(([, outcome]) => outcome !== "same")).toEqual([]);
  });
}

test("the SDK's worker streams on the GPU, and in Wasm once the device is lost", async ({
  blank,
  server,
}) => {
  const started = blank.waitForEvent("worker");
  await blank.evaluate(async (url) => {
    const { connect } = await import("/dist/web/sdk/index.js");
    const shape = { width: 320, height: 200, channels: 1 };
    const veil = await connect(url, { ...shape, pipeline: "invert", backend: "webgpu" });
    globalThis.run = async (step) => {
      const data = Uint8Array.from({ length: 320 * 200 }, (_, at) => at * step);
      const result = await veil.process({ ...shape, data });
      const wrong = data.filter((value, at) => result.data[at] !== 255 - value).length;
      return { backend: veil.info.backend, wrong };
    };
  }, server.url);
  const run = (step) => blank.evaluate((step) => globalThis.run(step), step);
  expect(await run(3)).toEqual({ backend: "webgpu", wrong: 0 });

  await (await started).evaluate(() => {
    const { createBindGroup } = GPUDevice.prototype;
    GPUDevice.prototype.createBindGroup = function (descriptor) {
      this.destroy();
      return createBindGroup.call(this, descriptor);
    };
  });
  expect(await run(5)).toEqual({ backend: "wasm", wrong: 0 });
});
