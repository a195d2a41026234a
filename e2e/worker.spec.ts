import { readdir } from "node:fs/promises";
import { expect } from "@playwright/test";
import { App } from "./support/app.ts";
import { test } from "./support/fixtures.ts";
import { probe, probed, seedsOf } from "./support/probes.ts";
import { Traffic } from "./support/traffic.ts";
import { countVectorLocals } from "./support/wasm-locals.ts";

const ASSETS = new URL("../dist/page/assets/", import.meta.url);

test("the cryptography runs in a worker, on one Wasm module with SIMD", async ({
  app,
  page,
  context,
}) => {
  await probe(context, app.url);
  const requested = [];
  context.on("request", (request) => requested.push(request.url()));
  const download = context.waitForEvent("response", (response) => response.url().endsWith(".wasm"));
  await app.open({ lane: "live" });
  await app.result({ pipeline: "invert", lane: "live" });

  expect(await probed(page)).toEqual({ draws: [], wasmCalls: [] });
  expect(page.workers()).toHaveLength(1);
  expect((await probed(page.workers()[0])).wasmCalls).toEqual(["instantiateStreaming"]);
  await expect(page.locator("#backend")).toHaveText("wasm");

  const module = await download;
  const shipped = (await readdir(ASSETS)).filter((name) => name.endsWith(".wasm"));
  expect(shipped.map((name) => name.split("-")[0])).toEqual(["accelerator", "client_bg", "gpu_bg"]);
  expect(module.url()).toBe(`${app.url}/assets/${shipped[1]}`);
  expect(requested.filter((url) => /\/(gpu|board|accelerator)/.test(url))).toEqual([]);
  expect(countVectorLocals(await module.body())).toBeGreaterThan(50);
});

test("two tabs draw different seeds", async ({ server, context }) => {
  await probe(context, server.url);
  const drawn = [];
  for (const tab of [await context.newPage(), await context.newPage()]) {
    const traffic = new Traffic(tab);
    await new App(tab, server.url).open({ lane: "live" });
    const sentSeeds = () =>
      traffic.from("client", "ciphertext").map((message) => message.subarray(20, 52));
    await expect.poll(() => sentSeeds().length).toBeGreaterThan(0);
    const seeds = await seedsOf(tab);
    await expect.poll(sentSeeds).toContainEqual(seeds.public);
    await tab.getByRole("button", { name: "Pause" }).click();
    drawn.push(...Object.values(seeds).map((seed) => seed.toString("hex")));
  }
  await context.close();
  expect(new Set(drawn).size).toBe(6);
});
