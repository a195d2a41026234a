import { expect } from "@playwright/test";
import { placeInClip, test } from "./support/camera.ts";
import { distance, errorOf } from "./support/compare.ts";
import { Traffic } from "./support/traffic.ts";

const CAMERA = { source: "Camera", lane: "boot", engine: "openfhe" };

test.use({ engine: "openfhe" });

test("camera frames come back filtered by OpenFHE, on one set of keys", async ({ app, page }) => {
  const traffic = new Traffic(page);
  await app.open({ source: "camera", pipeline: "edges", lane: "boot" });

  await test.step("edges is within one grey level", async () => {
    for (let after = 0; after < 2; ) {
      const { number, sent, result } = await app.result({ pipeline: "edges", ...CAMERA, after });
      placeInClip(sent);
      expect(errorOf(result, "edges", sent)).toBeLessThanOrEqual(1);
      after = number;
    }
  });
  const keyPieces = traffic.from("client", "key piece").length;

  await test.step("identity is exact", async () => {
    await app.pick("identity");
    const { sent, result } = await app.result({ pipeline: "identity", ...CAMERA });
    placeInClip(sent);
    expect(distance(result, sent)).toBe(0);
  });

  await test.step("both jobs ran on the boot lane, and keys went once", () => {
    expect(traffic.lanes).toEqual(["boot", "boot"]);
    expect(traffic.sockets).toHaveLength(1);
    expect(keyPieces).toBeGreaterThan(0);
    expect(traffic.from("client", "key piece").length).toBe(keyPieces);
  });

  await test.step("a frame is one ciphertext, and no queue built up", async () => {
    await expect(page.locator("#ciphertexts")).toHaveText("1 ciphertext a frame");
    expect([1, 2]).toContain(traffic.mostInFlight);
  });
});
