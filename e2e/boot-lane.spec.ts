import { expect } from "@playwright/test";
import { picture } from "../bench/pictures.ts";
import { DEFAULT_SIZE } from "../web/app/settings.ts";
import { withCamera } from "./support/camera.ts";
import { distance, errorOf } from "./support/compare.ts";
import { test as base } from "./support/fixtures.ts";
import { Traffic } from "./support/traffic.ts";

const { width, height } = DEFAULT_SIZE;
const clip = [1, 2, 3, 4, 5, 6, 7].map((seed) => picture("scene", width, height, 1, seed));
const test = withCamera(base, clip);

/** The clip's luma has 220 levels, so a grey level can come back as its neighbour. */
const RANGE_CONVERSION = 1;

function expectFrameOfClip(sent) {
  expect(sent).toMatchObject({ width, height });
  const [nearest, next] = clip.map((frame) => distance(sent, frame)).sort((a, b) => a - b);
  expect(nearest).toBeLessThanOrEqual(RANGE_CONVERSION);
  expect(next).toBeGreaterThan(100);
}

test("camera frames come back filtered, on one set of keys", async ({ app, page }) => {
  const traffic = new Traffic(page);
  await app.open({ source: "camera", pipeline: "edges" });

  let after = 0;
  await test.step("edges is within one grey level", async () => {
    while (after < 4) {
      const { number, sent, result } = await app.result({
        pipeline: "edges",
        source: "Camera",
        after,
      });
      expectFrameOfClip(sent);
      expect(errorOf(result, "edges", sent)).toBeLessThanOrEqual(1);
      after = number;
    }
  });
  const keyPieces = traffic.from("client", "key piece").length;

  await test.step("identity is exact", async () => {
    await app.pick("identity");
    const { sent, result } = await app.result({ pipeline: "identity", source: "Camera", after });
    expectFrameOfClip(sent);
    expect(distance(result, sent)).toBe(0);
  });

  await test.step("both jobs ran on the boot lane, and keys went once", () => {
    const lanes = traffic.controls("server", "accepted").map(({ manifest }) => manifest.lane);
    expect(lanes).toEqual(["boot", "boot"]);
    expect(traffic.sockets).toHaveLength(1);
    expect(keyPieces).toBeGreaterThan(0);
    expect(traffic.from("client", "key piece").length).toBe(keyPieces);
  });

  await test.step("no queue built up", async () => {
    await expect(page.locator("#ciphertexts")).toHaveText("1 ciphertext a frame");
    expect([1, 2]).toContain(traffic.mostInFlight);
  });
});
