import { expect } from "@playwright/test";
import { picture } from "../bench/pictures.ts";
import { DEFAULT_SIZE } from "../web/app/settings.ts";
import { pngFile } from "./support/app.ts";
import { errorOf } from "./support/compare.ts";
import { test } from "./support/fixtures.ts";
import { runFirstInWorkers } from "./support/worker-script.ts";

const { width, height } = DEFAULT_SIZE;

test.use({ engine: "openfhe" });

/** Runs in the worker. It counts calls to the core's exports that encrypt or decrypt. */
function countMaskingInWasm() {
  globalThis.maskings = 0;
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = async (...call) => {
    const { instance, module } = await instantiateStreaming(...call);
    const exports = { ...instance.exports };
    for (const name of Object.keys(exports).filter((name) => /cipher_(en|de)crypt/.test(name))) {
      exports[name] = (...args) => {
        globalThis.maskings++;
        return instance.exports[name](...args);
      };
    }
    return { instance: { exports }, module };
  };
}

test("the RTL encrypts a frame for OpenFHE, and decrypts the reply", async ({
  app,
  page,
  context,
}) => {
  const frame = picture("scene", width, height);
  const maskings = () =>
    page
      .workers()
      .at(-1)
      .evaluate(() => globalThis.maskings);
  await runFirstInWorkers(context, app.url, countMaskingInWasm);
  await app.open({ pipeline: "invert", lane: "live", backend: "wasm" });
  await app.chooseFile(await pngFile("scene.png", frame));
  await app.result({ pipeline: "invert", lane: "live", source: "scene.png" });
  expect(await maskings()).toBeGreaterThan(0);
  await expect(page.locator("#cycles")).toBeHidden();

  await page.getByRole("combobox", { name: "Backend" }).selectOption("rtl");
  await expect(page.locator("#backend")).toHaveText("rtl");
  await page.getByRole("button", { name: "Pause" }).click();
  await app.pick("Boot");
  await app.pick("edges");
  await page.getByRole("button", { name: "Resume" }).click();
  const { result } = await app.result({
    pipeline: "edges",
    lane: "boot",
    engine: "openfhe",
    source: "scene.png",
  });
  expect(errorOf(result, "edges", frame)).toBeLessThanOrEqual(1);
  expect(await maskings()).toBe(0);

  for (const step of ["encrypt", "decrypt"]) {
    const reading = page.locator(`#${step}-cycles`);
    await expect(reading).toHaveText(/^[\d,]+$/);
    await expect(reading).toBeVisible();
    // A lone ciphertext is loaded, transformed and sent in turn.
    const perPixel = Number((await reading.textContent()).replaceAll(",", "")) / (width * height);
    expect(perPixel).toBeGreaterThan(1);
    expect(perPixel).toBeLessThan(4);
  }
  await app.audit("boot-lane");
});

test("a page without the simulator says how to build it, and offers Wasm", async ({
  app,
  page,
  context,
}) => {
  await context.route("**/accelerator-*.wasm", (route) => route.fulfill({ status: 404 }));
  await app.open({ lane: "live", backend: "rtl" });
  const notice = page.locator("#server-notice");
  await expect(notice).toContainText("npm run build");
  await notice.getByRole("button", { name: "Use Wasm" }).click();
  await expect(page.locator("#backend")).toHaveText("wasm");
});
