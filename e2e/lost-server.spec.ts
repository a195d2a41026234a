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

test("a server killed in mid-frame gives a notice, and no result", async ({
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
  await expect(notice).toHaveAttribute("data-code", "connection-lost");
  await expect(notice.getByRole("button", { name: "Reconnect" })).toBeVisible();
  await expect(page.locator("#status")).toHaveText("Not connected");
  await expect(page.locator("#stage")).toHaveAttribute("data-shows", "stale");

  // With its worker gone, nothing is left that could still deliver a frame.
  await expect.poll(() => page.workers().length).toBe(0);
  const after = await app.panes();
  expect(after.number).toBe(before.number);
  expect(distance(after.result, before.result)).toBe(0);
  expect(distance(after.sent, first)).toBe(0);
});
