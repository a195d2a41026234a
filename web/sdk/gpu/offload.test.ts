import { setTimeout } from "node:timers/promises";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { Cipher, Key, KeyPieces, Preset } from "#wasm";
import { picture } from "../../../bench/pictures.ts";
import { pipeline } from "../../../server/index.ts";
import { connectForTest, startServer } from "../../../server/testing/harness.ts";
import { useKnownKey } from "../../../server/testing/known-key.ts";
import { expectAgreement, expectPromiseKept } from "../../../server/testing/promises.ts";
import { loadWasm } from "../wasm.ts";
import { Accelerator } from "./accelerator.ts";
import * as device from "./device.ts";
import { KEY_BATCH, keyPieces, Offload } from "./offload.ts";

const halved = (frame) => frame.convolve([[0.25, 0.25]]);
const { app, url } = await startServer({
  pipelines: [pipeline("reals", halved, { range: [0, 255], tolerance: 0.1 })],
});
await loadWasm();
afterAll(() => app.close());
afterEach(() => vi.restoreAllMocks());

const adapter = await device.findAdapter().catch(() => undefined);

test.skipIf(!adapter && !process.env.VEILCAST_REQUIRE_GPU)(
  "a connection runs on the GPU, and a lost device costs no frame and reuses no c1",
  { timeout: 180_000 },
  async () => {
    useKnownKey();
    const sent = [];
    const onCiphertext = (message) => sent.push(Buffer.from(message));
    const veil = await connectForTest(url, { lane: "live", backend: "webgpu", onCiphertext });
    const frames = [1, 2, 3, 4].map((seed) => picture("scene", 210, 160, 1, seed));
    const decrypts = ["decrypt", "decryptTurns"].map((name) => vi.spyOn(Cipher.prototype, name));

    await expectPromiseKept(veil, "blur", frames.slice(0, 1), { lane: "live", publicKey: true });
    await expectAgreement(veil, { pipeline: "reals", lane: "live" }, halved, frames.slice(0, 1));
    expect(veil.info.backend).toBe("webgpu");
    for (const inWasm of decrypts) expect(inWasm).not.toHaveBeenCalled();

    // A software adapter would take minutes over a whole key set.
    const takes = vi.spyOn(Accelerator.prototype, "takes").mockReturnValue(false);
    await veil.sendKeys();
    takes.mockRestore();
    sent.length = 0;
    await expectPromiseKept(veil, "invert", frames.slice(0, 1));
    expect(veil.info.backend).toBe("webgpu");

    // The device goes while it works on the stream's first frame.
    const { GPUDevice } = (await import("webgpu")).globals;
    const { createBindGroup } = GPUDevice.prototype;
    vi.spyOn(GPUDevice.prototype, "createBindGroup").mockImplementation(function (descriptor) {
      queueMicrotask(() => this.destroy());
      return createBindGroup.call(this, descriptor);
    });
    await expectPromiseKept(veil, "invert", frames.slice(1));
    expect(veil.info.backend).toBe("wasm");
    expect(new Set(sent.map((message) => message.toString("hex", 20, 52))).size).toBe(1);
    expect(sent.map((message) => Number(message.readBigUInt64LE(7)))).toEqual([
      0, 1, 2, 3, 4, 5, 6, 7,
    ]);
  },
);

/** A key, and an accelerator on which `twin` stands for whatever is put on the GPU. */
async function withTwin(twin) {
  const [resident, onChange] = [async () => ({ ...twin, free }), vi.fn()];
  const free = vi.fn();
  const gpu = {
    device: { cipher: resident, keyPieces: resident, free() {} },
    kernels: {
      Plains: class {
        addTurns() {}
      },
      Replies: class extends Array {
        addBytes = (message) => this.push(message);
      },
    },
  };
  vi.spyOn(device, "findAdapter").mockResolvedValue({ open: async () => gpu });
  const accelerator = new Accelerator(onChange);
  await accelerator.start("webgpu");
  const key = new Key(new Preset("video"));
  return { keyed: { accelerator, key, preset: "video", degree: 2 ** 15 }, onChange, free };
}

test("a GPU that encrypts wrongly has none of its bytes released", async () => {
  const wrong = new Uint8Array(55);
  const { keyed, onChange } = await withTwin({ encrypt: async () => [wrong, wrong] });
  const cipher = new Cipher(keyed.key, true);
  const plain = { turns: new Uint32Array(2) };
  const done = await new Offload(keyed, "live", cipher).encrypt([plain, plain], [12, 0]);
  expect(done.map((message) => new TextDecoder().decode(message.subarray(0, 4)))).toEqual(["VEIL"]);
  expect(Buffer.from(cipher.position()).readBigUInt64LE(64)).toBe(1n);
  expect(onChange).toHaveBeenCalledOnce();
});

test("replies go up in runs, and their results keep their order", async () => {
  const runs = [];
  // Later runs end sooner.
  const decrypt = (run) => setTimeout(40 - 10 * runs.push(run.length), [...run]);
  const { keyed } = await withTwin({ decrypt });
  const messages = Array.from({ length: 39 }, (_, at) => Uint8Array.of(at));
  const offload = new Offload(keyed, "live", new Cipher(keyed.key, true));
  const results = await offload.decrypt(messages.map((message) => ({ message, scale: {} })));
  expect(results).toEqual(messages);
  expect(runs).toEqual([13, 13, 13]);
});

test.each([
  ["is lost after one batch", (index) => index, KEY_BATCH],
  ["computes wrongly", (index) => index + 1, 0],
])("key pieces go on in Wasm if the GPU %s", async (_, chosen, fromGpu) => {
  const made = new Set();
  const { keyed, free } = await withTwin({
    async pieces(first, end) {
      if (first > 0) throw new Error("lost");
      for (let index = first; index < end; index++) made.add(reference.piece(chosen(index)));
      return [...made];
    },
  });
  const [reference, pieces] = [new KeyPieces(keyed.key), []];
  for await (const piece of keyPieces(keyed, new KeyPieces(keyed.key), KEY_BATCH + 2))
    pieces.push(piece);
  expect(pieces.map((piece) => Buffer.from(piece).readUInt16LE(7))).toEqual([
    ...Array(KEY_BATCH + 2).keys(),
  ]);
  expect(pieces.filter((piece) => made.has(piece))).toHaveLength(fromGpu);
  expect(free).toHaveBeenCalledOnce();
});
