import { expect } from "@playwright/test";
import { chromiumLaunchOptions } from "../scripts/chromium.ts";
import { test } from "./support/fixtures.ts";

test.use({
  launchOptions: await chromiumLaunchOptions(["--enable-unsafe-webgpu"]),
  permissions: ["clipboard-read", "clipboard-write"],
});

test("the benchmark tab times a backend while the video rests", async ({ app, page }) => {
  const [requests, sockets] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("websocket", (socket) => sockets.push(socket));
  const loadedPanel = () => requests.some((url) => url.includes("/panel-"));
  const [wasm, webgpu] = ["wasm", "webgpu"].map((name) => page.getByRole("region", { name }));
  await app.open({ lane: "live", backend: "wasm" });
  const { number } = await app.result({ pipeline: "invert", lane: "live" });
  await expect(page.getByRole("combobox", { name: "Backend" })).toHaveValue("wasm");
  expect(loadedPanel()).toBe(false);

  await page.getByRole("link", { name: "Benchmark" }).click();
  await expect(webgpu).toContainText(/software adapter .*not a GPU/);
  expect(loadedPanel()).toBe(true);
  await wasm.getByRole("button", { name: "Run" }).click();
  await expect.poll(() => sockets.map((socket) => socket.isClosed())).toEqual([true, false]);
  await expect(wasm.getByRole("definition")).toHaveText(Array(5).fill(/^[\d.]+ m?s$/));
  await expect(wasm.getByRole("button")).toHaveText("Run");
  await page.getByRole("button", { name: "Copy as text" }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/Decrypt 1920 × 1080, colour: \d.*MB of keys: \d.*not a GPU/s);

  await app.audit("benchmark");

  await page.getByRole("link", { name: "Video" }).click();
  await expect(page.locator("#status")).toHaveText("Streaming");
  await app.result({ pipeline: "invert", lane: "live", after: number });

  await page.addInitScript(() => delete Navigator.prototype.gpu);
  await page.goto(`${app.url}/?lane=live#benchmark`);
  await expect(webgpu).toContainText("needs WebGPU: this browser has none");
  await expect(webgpu.getByRole("button")).toBeDisabled();
});
