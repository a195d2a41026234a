import { expect } from "@playwright/test";
import { placeInClip, test } from "./support/camera.ts";
import { errorOf } from "./support/compare.ts";
import { stallKeys } from "./support/key-gate.ts";
import { Traffic } from "./support/traffic.ts";

/** Checks results against the plain filter until they have been of `count` of the clip's frames. */
async function watch(app, pipeline, lane, count) {
  const seen = new Set();
  for (let after = 0; seen.size < count; ) {
    const { number, sent, result } = await app.result({ pipeline, lane, source: "Camera", after });
    seen.add(placeInClip(sent));
    expect(errorOf(result, pipeline, sent)).toBeLessThanOrEqual(1);
    after = number;
  }
}

test("video moves before the keys are in, and edges then uses them", async ({ app, page }) => {
  const traffic = new Traffic(page);
  const keyPieces = () => traffic.from("client", "key piece").length;
  const resumeKeys = await stallKeys(app);
  await app.open({ source: "camera" });
  await app.pick("Grey");

  await test.step("the live lane runs while the keys are on their way", async () => {
    await watch(app, "invert", "live", 3);
    await app.pick("blur");
    await watch(app, "blur", "live", 3);
    await expect(page.locator("#key-progress")).toBeVisible();
    await expect(page.locator("#key-bytes")).toHaveText("0% sent");
    await expect(page.locator("#key-wait")).toBeHidden();
    await expect(page.locator("#prepare-time")).toBeHidden();
  });

  await test.step("the keys arrive in the background", async () => {
    await resumeKeys();
    await expect(page.locator("#key-bytes")).toHaveText(/^[\d.]+ MB$/);
    await expect(page.locator("#key-progress")).toBeHidden();
    expect(new Set(traffic.lanes)).toEqual(new Set(["live"]));
    await watch(app, "blur", "live", 2);
  });
  const uploaded = keyPieces();

  await test.step("edges moves to the boot lane, with no second upload", async () => {
    await app.pick("edges");
    await watch(app, "edges", "boot", 1);
    await expect(page.locator("#ciphertexts")).toHaveText("1 ciphertext a frame");
    expect(traffic.sockets).toHaveLength(1);
    expect(keyPieces()).toBe(uploaded);
  });

  await test.step("only the boot lane announces a seed, and no queue built up", () => {
    expect(traffic.controls("client", "seed")).toHaveLength(1);
    expect([1, 2]).toContain(traffic.mostInFlight);
  });
});

test("the live lane refuses edges in the server's words, and offers the way on", async ({
  app,
  page,
}) => {
  const traffic = new Traffic(page);
  const notice = page.locator("#server-notice");
  await stallKeys(app);
  await app.open({ pipeline: "edges", lane: "live" });
  await expect(notice).toContainText(/"edges".*needs the boot lane/);

  await app.pick("sharpen");
  await app.result({ pipeline: "sharpen", lane: "live" });
  await app.pick("motion");
  await expect(notice).toContainText(/"motion".*needs the boot lane/);
  expect(traffic.from("client", "key piece")).toEqual([]);

  await notice.getByRole("button", { name: "Let the server pick the lane" }).click();
  await expect(page.locator("#key-wait")).toBeVisible();
  await expect(notice).toBeHidden();
  await app.audit("sending-keys");
});
