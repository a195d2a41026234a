import { afterAll, afterEach, expect, test, vi } from "vitest";
import { Cipher, PublicCipher } from "#wasm";
import { picture } from "../../../bench/pictures.ts";
import { pipeline } from "../../../server/index.ts";
import { connectForTest, startServer } from "../../../server/testing/harness.ts";
import { KEY_SEED } from "../../../server/testing/known-key.ts";
import { expectAgreement, expectPromiseKept } from "../../../server/testing/promises.ts";
import { stream } from "../../../server/testing/reference.ts";
import { startRelay } from "../../../server/testing/relay.ts";
import * as module from "./module.ts";

const halved = (frame) => frame.convolve([[0.25, 0.25]]);
const floored = (frame) => frame.max(100);
const { app, url } = await startServer({
  pipelines: [
    pipeline("reals", halved, { range: [0, 255], tolerance: 0.1 }),
    pipeline("floor", floored),
    pipeline("deep", halved, { preset: "deep" }),
  ],
});
afterAll(() => app.close());
afterEach(() => vi.restoreAllMocks());

/** Gives every key the known seed, and each connection the same run of other seeds. */
function replayDraws() {
  const draws = [];
  vi.spyOn(crypto, "getRandomValues").mockImplementation((bytes) => {
    bytes.set(bytes.length === 32 ? KEY_SEED : stream(KEY_SEED, 99, draws.length, bytes.length));
    draws.push(Buffer.from(bytes));
    return bytes;
  });
  return draws;
}

/** Takes one connection through every kind of job, and gives each ciphertext that it sent. */
async function tour(backend) {
  replayDraws();
  const sent = [];
  const onCiphertext = (message) => sent.push(Buffer.from(message).toString("base64"));
  const veil = await connectForTest(url, { lane: "live", backend, onCiphertext });
  const [small, large] = [picture("scene", 40, 30), picture("scene", 150, 80, 3)];
  await expectPromiseKept(veil, "blur", [large], { lane: "live" });
  await expectPromiseKept(veil, "gray", [picture("scene", 40, 30, 3)], {
    lane: "live",
    publicKey: true,
  });
  await expectAgreement(veil, { pipeline: "reals", lane: "live" }, halved, [small]);
  // The aided step leaves the announced seed, and the next job goes back to it.
  await expectAgreement(veil, { pipeline: "floor", lane: "boot" }, floored, [small]);
  await expectPromiseKept(veil, "edges", [large]);
  expect(veil.info.backend).toBe(backend);
  return sent;
}

test("every kind of job sends the same bytes as on wasm, and Wasm masks and unmasks nothing", async () => {
  const expected = await tour("wasm");
  const inWasm = [
    ...["encrypt", "encryptTurns", "decrypt", "decryptTurns"].map((name) =>
      vi.spyOn(Cipher.prototype, name),
    ),
    ...["encrypt", "encryptTurns"].map((name) => vi.spyOn(PublicCipher.prototype, name)),
  ];
  const sent = await tour("rtl");
  expect(sent.length).toBeGreaterThan(8);
  expect(sent.map((message, at) => message === expected[at])).toEqual(expected.map(() => true));
  for (const method of inWasm) expect(method).not.toHaveBeenCalled();
});

test("a frame's ciphertexts overlap on the chip, and only this backend counts cycles", async () => {
  const statsOf = async (backend, height) => {
    const shape = { width: 256, height };
    const veil = await connectForTest(url, { ...shape, pipeline: "blur", lane: "live", backend });
    return (await veil.process(picture("scene", 256, height))).stats;
  };
  const [one, three] = [await statsOf("rtl", 120), await statsOf("rtl", 360)];
  expect([one.ciphertexts, three.ciphertexts]).toEqual([1, 3]);
  for (const name of ["encryptCycles", "decryptCycles"]) {
    expect(one[name]).toBeGreaterThan(one.pixels);
    expect((three[name] - one[name]) / (three.pixels - one.pixels)).toBeCloseTo(1, 0);
    expect(await statsOf("wasm", 120)).not.toHaveProperty(name);
  }
});

test("closing leaves no secret in the simulation's memory", async () => {
  const draws = replayDraws();
  const instantiate = vi.spyOn(module, "instantiate");
  const veil = await connectForTest(url, { lane: "live", backend: "rtl" });
  await veil.process(picture("noise", 8, 8));
  const { memory } = await instantiate.mock.results[0].value;
  const errorSeed = draws.at(-1).subarray(32);
  for (const secret of [KEY_SEED, errorSeed])
    expect(Buffer.from(memory.buffer).includes(secret)).toBe(true);
  await veil.close();
  expect(new Uint32Array(memory.buffer).some((word) => word !== 0)).toBe(false);
});

test.each([
  ["a cut reply", (reply) => reply.subarray(0, -1), /truncated/],
  ["the reply to another ciphertext", (reply) => reply.with(7, 1), /not the one expected/],
  ["a reply past the finest rounding", (reply) => reply.with(19, 25), /bit width/],
])("the core refuses %s before the chip sees it", async (_, change, cause) => {
  const relay = await startRelay(url, (message) => [message.type ? message : change(message)]);
  const veil = await connectForTest(relay.url, { lane: "live", backend: "rtl" });
  await expect(veil.process(picture("scene", 8, 8))).rejects.toMatchObject({
    code: "bad-message",
    message: expect.stringMatching(cause),
  });
});

test("a manifest cannot have the chip round more finely than the core would", async () => {
  const relay = await startRelay(url, (message) => [
    message.manifest ? { ...message, manifest: { ...message.manifest, bits: 25 } } : message,
  ]);
  const veil = await connectForTest(relay.url, { lane: "live", backend: "rtl" });
  await expect(veil.process(picture("scene", 8, 8))).rejects.toMatchObject({ code: "bad-message" });
  expect(relay.sent.filter((message) => message[5] === 3)).toEqual([]);
});

test("a pipeline on deep is refused before any key is sent", async () => {
  const onProgress = vi.fn();
  await expect(
    connectForTest(url, { pipeline: "deep", backend: "rtl", onProgress }),
  ).rejects.toMatchObject({
    code: "no-rtl",
    message: expect.stringContaining("only the video preset"),
  });
  expect(onProgress).not.toHaveBeenCalled();
});

test("a missing module is named, and no other backend takes its place", async () => {
  vi.spyOn(module, "instantiate").mockRejectedValue(new Error("no such file"));
  await expect(connectForTest(url, { lane: "live", backend: "rtl" })).rejects.toMatchObject({
    code: "no-rtl",
    message: expect.stringContaining("npm run build"),
  });
});
