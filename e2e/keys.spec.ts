import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { SecretKey } from "../dist/web/sdk/core.js";
import { App } from "./support/app.ts";
import { errorOf } from "./support/compare.ts";
import { test } from "./support/fixtures.ts";
import { Traffic } from "./support/traffic.ts";

const switchOf = (page) => page.getByRole("switch", { name: "Remember it" });
const fingerprintOn = (page) => page.locator("#key-fingerprint");
const fingerprintOf = async (key) => (await key.publicKey()).fingerprint;

async function setSwitch(page, isOn) {
  // A tab behind another paints, and so takes a click, only once a second.
  await page.bringToFront();
  await switchOf(page).click();
  await expect(page.locator("#key-hint")).toContainText(isOn ? "Stored in" : "Not stored");
}

/** Every value in the page's database, read without the page's code. */
function storedIn(page) {
  return page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await done(indexedDB.open("veilcast"));
    const values = await done(database.transaction("keys").objectStore("keys").getAll());
    return values.map((bytes) => [...bytes]);
  });
}

test("a remembered key sends no evaluation keys on a second visit", async ({ app, page }) => {
  await app.open({}, "#watch");
  await setSwitch(page, true);
  await app.open({ pipeline: "edges", lane: "boot" });
  await expect(page.locator("#key-bytes")).toHaveText(/MB$/);

  const traffic = new Traffic(page);
  await page.reload();
  const { sent, result } = await app.result({ pipeline: "edges", lane: "boot" });
  expect(errorOf(result, "edges", sent)).toBeLessThanOrEqual(1);
  await expect(page.locator("#key-bytes")).toHaveText("already there");
  expect(traffic.controls("client", "seed")).toHaveLength(1);
  expect(traffic.from("client", "key piece")).toEqual([]);
});

test("a key is stored only when asked, and nothing replaces it unasked", async ({
  app,
  page,
  context,
}) => {
  const notice = page.locator("#key-notice");
  const importKey = async (tab, bytes) => {
    await tab.bringToFront();
    const chooser = tab.waitForEvent("filechooser");
    await tab.getByRole("button", { name: "Import…" }).click();
    await (await chooser).setFiles({ name: "my.key", mimeType: "", buffer: Buffer.from(bytes) });
  };
  const other = await context.newPage();
  for (const tab of [other, page]) await new App(tab, app.url).open({}, "#watch");

  await page.bringToFront();
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export" }).click();
  const exported = await readFile(await (await download).path());
  const fingerprint = await fingerprintOf(await SecretKey.fromBytes(exported));
  await expect(fingerprintOn(page)).toHaveText(fingerprint);
  await expect(switchOf(page)).not.toBeChecked();
  expect(await storedIn(page)).toEqual([]);

  const second = await SecretKey.generate();
  await test.step("a second tab keeps its own key, and leaves the stored one", async () => {
    await setSwitch(page, true);
    await importKey(other, second.toBytes());
    await expect(fingerprintOn(other)).toHaveText(await fingerprintOf(second));
    await switchOf(other).click();
    await expect(other.locator("#key-notice")).toContainText("Another tab has stored");
    await expect(switchOf(other)).not.toBeChecked();
    expect(await storedIn(page)).toEqual([[...exported]]);
    await other.reload();
    await expect(fingerprintOn(other)).toHaveText(fingerprint);
  });

  await test.step("an import replaces it only if it is whole, and confirmed", async () => {
    await importKey(page, second.toBytes().subarray(0, -1));
    await expect(notice).toContainText("“my.key” is not a key.");
    await importKey(page, second.toBytes());
    await expect(notice).toContainText("Replace the remembered key?");
    await app.audit("key-replace");
    expect(await storedIn(page)).toEqual([[...exported]]);
    await notice.getByRole("button", { name: "Replace" }).click();
    await expect(fingerprintOn(page)).toHaveText(await fingerprintOf(second));
    expect(await storedIn(page)).toEqual([[...second.toBytes()]]);
    await expect(switchOf(other)).not.toBeChecked();
  });

  await setSwitch(page, false);
  expect(await storedIn(page)).toEqual([]);
});
