import { expect } from "@playwright/test";
import { picture } from "../bench/pictures.ts";
import { DEFAULT_SIZE } from "../web/app/settings.ts";
import { pngFile } from "./support/app.ts";
import { distance, errorOf } from "./support/compare.ts";
import { test } from "./support/fixtures.ts";
import { Traffic } from "./support/traffic.ts";

const [first, second] = [1, 2].map((seed) =>
  picture("scene", DEFAULT_SIZE.width, DEFAULT_SIZE.height, 3, seed),
);

test("a server killed in mid-frame gives a notice, and the frame once it is back", async ({
  app,
  page,
  server,
}) => {
  const traffic = new Traffic(page);
  const ciphertexts = () => traffic.from("client", "ciphertext").length;
  await app.open({ pipeline: "invert", lane: "live" });
  await app.chooseFile(await pngFile("first.png", first));
  const before = await app.result({ pipeline: "invert", lane: "live", source: "first.png" });
  expect(errorOf(before.result, "invert", first)).toBeLessThanOrEqual(1);

  const jobs = traffic.lanes.length;
  await page.getByRole("button", { name: "Pause" }).click();
  await app.chooseFile(await pngFile("second.png", second));
  await expect.poll(() => traffic.lanes.length).toBe(jobs + 1);

  // Frozen first, so that it cannot answer before it dies.
  server.process.kill("SIGSTOP");
  const answered = ciphertexts();
  await page.getByRole("button", { name: "Resume" }).click();
  await expect.poll(ciphertexts).toBeGreaterThan(answered);
  server.process.kill("SIGKILL");

  const notice = page.locator("#server-notice");
  await expect(notice).toContainText("The connection to the server was lost.");
  await expect(page.locator("#status")).toHaveText("Reconnecting");
  await expect(page.locator("#stage")).toHaveAttribute("data-shows", "stale");
  await app.audit("reconnecting");
  const meanwhile = await app.panes();
  expect(meanwhile.number).toBe(before.number);
  expect(distance(meanwhile.result, before.result)).toBe(0);
  expect(distance(meanwhile.sent, first)).toBe(0);

  await server.start();
  await expect(notice).toBeHidden();
  const after = await app.result({ pipeline: "invert", lane: "live", source: "second.png" });
  expect(errorOf(after.result, "invert", second)).toBeLessThanOrEqual(1);
});

test("a denied camera is explained, and the keyboard alone gets past it", async ({ app, page }) => {
  await page.addInitScript(() => {
    navigator.mediaDevices.getUserMedia = () =>
      Promise.reject(new DOMException("", "NotAllowedError"));
  });
  await app.open({ source: "camera", lane: "live" });
  await expect(page.locator("#source-notice")).toContainText(
    "Permission to use the camera was denied",
  );
  await expect(page.locator("#status")).toHaveText("No source");
  await app.audit("camera-denied");

  async function tabTo(target) {
    for (let presses = 0; presses < 12; presses++) {
      await page.keyboard.press("Tab");
      if (await target.evaluate((element) => element === document.activeElement)) return;
    }
    throw new Error(`The Tab key does not reach ${target}.`);
  }
  await tabTo(page.getByRole("button", { name: "Use the sample clip" }));
  await page.keyboard.press("Enter");
  await tabTo(page.getByRole("radio", { name: "invert" }));
  await page.keyboard.press("ArrowRight");
  const { sent, result } = await app.result({ pipeline: "blur", lane: "live" });
  expect(errorOf(result, "blur", sent)).toBeLessThanOrEqual(1);
});
