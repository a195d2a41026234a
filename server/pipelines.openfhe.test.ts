import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { picture } from "../bench/pictures.ts";
import { connect } from "../web/sdk/index.ts";
import { startEngine } from "./engines/index.ts";
import { connectForTest, startServer } from "./testing/harness.ts";
import { expectPromiseKept, patchwork } from "./testing/promises.ts";

// Four small frames share a ciphertext, which keeps this file's time down.
const SHARED = { lane: "boot", batch: 4 };

describe.each(["openfhe", "native"])("on %s", (engine) => {
  let [server, veil] = [];
  beforeAll(async () => {
    server = await startServer({ engine: (scheme) => startEngine(engine, scheme, 1) });
    veil = await connect(server.url, { pipeline: "identity", width: 1, height: 1, lane: "boot" });
  });
  afterAll(async () => {
    await veil.close();
    await server.app.close();
  });

  test.each(["identity", "invert", "blur", "sharpen", "edges"])(
    "%s keeps its promise",
    async (name) => {
      const kinds = ["scene", "black", "white", "checkerboard"];
      const frames = kinds.map((kind) => picture(kind, 126, 62));
      await expectPromiseKept(veil, name, frames, SHARED);
      expect(veil.info).toMatchObject({ engine, ciphertexts: 1 });
    },
  );

  test("motion keeps it, with its earlier frame stored on the server", async () => {
    await expectPromiseKept(veil, "motion", pair(1));
  });

  test("a frame under a public key is bootstrapped from its own c1", async () => {
    const job = { lane: "boot", publicKey: true };
    await expectPromiseKept(veil, "identity", [patchwork(256, 128, 1)], job);
  });

  // An engine sees nothing of tiles or batches, so the quicker one stands for both.
  if (engine === "native") {
    test.each(["identity", "edges"])("%s keeps it on one pixel, and across seams", async (name) => {
      const pixels = [picture("white", 1, 1, 3), picture("noise", 1, 1, 3)];
      await expectPromiseKept(veil, name, pixels, SHARED);
      await expectPromiseKept(veil, name, [patchwork(181, 109, 3)]);
      expect(veil.info.ciphertexts).toBe(2);
    });

    test.each([
      ["heatmap", 1],
      ["background", 1],
      ["gray", 3],
    ])("%s keeps its promise", (name, channels) =>
      expectPromiseKept(veil, name, pair(channels), SHARED),
    );
  }

  test("a worker that dies only delays its frame", async () => {
    const frame = picture("scene", 8, 8);
    const onError = vi.fn();
    const onProgress = vi.fn(({ stage }) => {
      if (stage !== "frame" || killed) return;
      killed = true;
      for (const pid of server.engines.video.pids) process.kill(pid, "SIGKILL");
    });
    let killed = false;
    const victim = await connectForTest(server.url, { onProgress, onError });
    expect((await victim.process(frame)).data).toEqual(frame.data);
    expect([killed, onError.mock.calls]).toEqual([true, []]);
  });
});

function pair(channels) {
  return ["speckle", "noise"].map((kind) => picture(kind, 112, 64, channels));
}
