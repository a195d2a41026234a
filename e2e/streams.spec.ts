import { expect } from "@playwright/test";
import { App } from "./support/app.ts";
import { placeInClip, test } from "./support/camera.ts";
import { Traffic } from "./support/traffic.ts";

/** Undoes `invert` on one channel, since the clip is grey. */
function uninverted({ width, height, data }) {
  const grey = Uint8Array.from({ length: width * height }, (_, at) => 255 - data[3 * at + 1]);
  return { width, height, channels: 1, data: grey };
}

test("a camera's page publishes, and only the viewer's page decrypts", async ({
  app,
  page,
  browser,
}) => {
  await app.open({ pipeline: "invert" }, "#watch");
  await page.getByLabel("Stream name").fill("<b>back</b> door");
  await app.audit("watch-idle");
  await page.getByRole("button", { name: "Watch" }).click();
  await expect(page.locator("#watch-status")).toHaveText("Waiting for a camera");
  const link = await page.locator("#watch-link").textContent();
  const fingerprint = await page.locator("#key-fingerprint").textContent();

  // Another device: it shares no storage with the viewer.
  const device = await browser.newContext();
  const camera = await device.newPage();
  const cameraApp = new App(camera, app.url);
  const traffic = new Traffic(camera);
  const start = camera.getByRole("button", { name: "Start the camera" });
  await camera.addInitScript(() => {
    const { mediaDevices } = navigator;
    const open = mediaDevices.getUserMedia.bind(mediaDevices);
    globalThis.tracks = [];
    mediaDevices.getUserMedia = async (wanted) => {
      const stream = await open(wanted);
      tracks.push(...stream.getTracks());
      return stream;
    };
  });
  const tracks = () => camera.evaluate(() => globalThis.tracks.map((track) => track.readyState));

  await test.step("a key that does not match the link gets no frame", async () => {
    await camera.goto(link.replace(fingerprint, "0".repeat(fingerprint.length)));
    await start.click();
    await expect(camera.locator("#camera-notice")).toContainText("Wrong key.");
    expect(traffic.from("client", "ciphertext")).toEqual([]);
    expect(await tracks()).toEqual(["ended"]);
    await cameraApp.audit("camera-wrong-key");
  });

  await test.step("the camera says whom it is for, and asks first", async () => {
    const sockets = traffic.sockets.length;
    await camera.goto(link);
    await expect(camera.locator("#camera-fingerprint")).toHaveText(fingerprint);
    await expect(camera.locator("#camera-stream")).toHaveText("<b>back</b> door");
    await expect(camera.getByRole("heading", { level: 1 })).toContainText("decrypt nothing");
    expect([await tracks(), traffic.sockets.length]).toEqual([[], sockets]);
  });

  async function expectClip(count) {
    const seen = new Set();
    for (let after = (await app.read("watched")).number; seen.size < count; ) {
      await expect(page.locator("#watched")).not.toHaveAttribute("data-frames", String(after));
      const { number, frames } = await app.read("watched");
      seen.add(placeInClip(uninverted(frames[0]), 1));
      after = number;
    }
  }

  await test.step("the viewer decrypts the camera's clip, inverted", async () => {
    await start.click();
    await expectClip(2);
    expect(traffic.from("server", "reply")).toEqual([]);
  });

  await test.step("the viewer outlasts a camera, and the link still works", async () => {
    await camera.getByRole("button", { name: "Stop the camera" }).click();
    expect(await tracks()).toEqual(["ended"]);
    await expect(page.locator("#watch-status")).toHaveText("Waiting for a camera");
    await app.audit("watch-waiting");
    await start.click();
    await expectClip(1);
    await cameraApp.audit("camera-sending");
  });
  await device.close();
});
