import { afterAll, expect, test, vi } from "vitest";
import { picture } from "../bench/pictures.ts";
import { connect } from "../web/sdk/index.ts";
import { startEngine } from "./engines/index.ts";
import { connectForTest, startServer } from "./testing/harness.ts";
import { expectPromiseKept, patchwork } from "./testing/promises.ts";

const { app, url, engines } = await startServer({
  engine: (scheme) => startEngine("openfhe", scheme, 1),
});
const veil = await connect(url, { pipeline: "identity", width: 1, height: 1, lane: "boot" });
afterAll(async () => {
  await veil.close();
  await app.close();
});

// Four small frames share a ciphertext, which keeps this file's time down.
const SHARED = { lane: "boot", batch: 4 };

test.each(["identity", "invert", "blur", "sharpen", "edges"])(
  "%s keeps its promise on OpenFHE",
  async (name) => {
    const kinds = ["scene", "black", "white", "checkerboard"];
    const frames = kinds.map((kind) => picture(kind, 126, 62));
    await expectPromiseKept(veil, name, frames, SHARED);
    expect(veil.info).toMatchObject({ engine: "openfhe", ciphertexts: 1 });
  },
);

// Tiling is the same on every engine, so the least and most demanding pipelines stand for all.
test.each(["identity", "edges"])("%s keeps it on one pixel, and across seams", async (name) => {
  await expectPromiseKept(
    veil,
    name,
    [picture("white", 1, 1, 3), picture("noise", 1, 1, 3)],
    SHARED,
  );
  await expectPromiseKept(veil, name, [patchwork(181, 109, 3)]);
  expect(veil.info.ciphertexts).toBe(2);
});

test.each([
  ["motion", 1],
  ["heatmap", 1],
  ["background", 1],
  ["gray", 3],
])("%s keeps its promise on OpenFHE", async (name, channels) => {
  const frames = ["speckle", "noise"].map((kind) => picture(kind, 112, 64, channels));
  // One keeps its earlier frame on the server, and the others carry theirs in a batch.
  await expectPromiseKept(veil, name, frames, name === "motion" ? { lane: "boot" } : SHARED);
});

test("a frame under a public key is bootstrapped from its own c1", async () => {
  await expectPromiseKept(veil, "identity", [patchwork(256, 128, 1)], {
    lane: "boot",
    publicKey: true,
  });
});

test("a worker that dies fails its frame clearly, and the server goes on", async () => {
  const frame = picture("scene", 8, 8);
  const [onProgress, onError] = [vi.fn(), vi.fn()];
  const victim = await connectForTest(url, { onProgress, onError });
  const doomed = victim.process(frame);
  await vi.waitFor(() => expect(onProgress.mock.lastCall[0].stage).toBe("frame"), 60_000);
  for (const pid of engines.video.pids) process.kill(pid, "SIGKILL");
  await expect(doomed).rejects.toMatchObject({
    code: "engine-failed",
    message: "The server's worker died (SIGKILL).",
  });
  expect(onError).toHaveBeenCalledOnce();
  await expectPromiseKept(veil, "identity", [frame]);
});
