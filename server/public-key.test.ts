import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { picture } from "../bench/pictures.ts";
import { PublicKey, SecretKey } from "../web/sdk/core.ts";
import { connect } from "../web/sdk/index.ts";
import { pipeline } from "./index.ts";
import { connectForTest, startServer } from "./testing/harness.ts";
import { useKnownKey } from "./testing/known-key.ts";
import { expectAgreement, expectPromiseKept, patchwork } from "./testing/promises.ts";
import { startRelay } from "./testing/relay.ts";
import { SPECIMENS, specimenPipelines } from "./testing/specimens.ts";

const known = useKnownKey();
const halved = (frame) => frame.convolve([[0.25, 0.25]]);
const { app, url } = await startServer({
  pipelines: [...specimenPipelines, pipeline("deep", halved, { preset: "deep", tolerance: 0.002 })],
});
const veil = await connect(url, { pipeline: "identity", width: 1, height: 1 });
afterAll(async () => {
  await veil.close();
  await app.close();
});

test.each([
  ...["identity", "blur", "sharpen", "background"].map((name) => [name, "live"]),
  ...["identity", "edges"].map((name) => [name, "boot"]),
])("%s keeps its promise under a public key, on the %s lane", async (name, lane) => {
  const frames = [patchwork(331, 111, 1), picture("speckle", 331, 111)];
  await expectPromiseKept(veil, name, frames, { lane, publicKey: true });
});

test.each(["numbers", "a client-aided step"])(
  "%s takes frames under a public key",
  async (name) => {
    const { define, inputs } = SPECIMENS[name];
    await expectAgreement(veil, { pipeline: name, publicKey: true }, define, inputs);
  },
);

test.each([
  ["identity", "boot", 128, 3.5],
  ["identity", "live", 128, 3.5],
  ["deep", "live", 256, 15],
])("%s on the %s lane sends both polynomials", async (name, lane, height, most) => {
  const frame = picture("noise", name === "deep" ? 255 : 256, height);
  await veil.configure({ ...frame, pipeline: name, lane, publicKey: true });
  const bytes = (await veil.process(frame)).stats.bytesUp / (256 * height);
  expect(bytes).toBeLessThan(most + 0.01);
  expect(bytes).toBeGreaterThan(0.85 * most);
});

test("deep keeps its precision under a public key", async () => {
  await expectAgreement(veil, { pipeline: "deep", publicKey: true }, halved, [
    patchwork(99, 77, 1),
  ]);
});

test.each([
  [true, undefined],
  [false, 16],
])("with publicKey %s, a manifest cannot change the kind of key", async (publicKey, c1Bits) => {
  const relay = await startRelay(url, (message) => [
    message.manifest ? { ...message, manifest: { ...message.manifest, c1Bits } } : message,
  ]);
  await expect(connectForTest(relay.url, { lane: "live", publicKey })).rejects.toThrow(
    "names another kind of key",
  );
});

test("a public key that has been through bytes encrypts for its owner alone", async () => {
  known.mockRestore();
  const [owner, stranger] = [await SecretKey.generate(), await SecretKey.generate()];
  const bytes = (await owner.publicKey()).toBytes();
  const camera = await PublicKey.fromBytes(bytes);
  const roundTrip = async (length) => {
    const pixels = picture("noise", length, 1).data;
    expect(await owner.decrypt(await camera.encrypt(pixels))).toEqual(pixels);
  };
  await fc.assert(fc.asyncProperty(fc.nat(70_000), roundTrip), {
    seed: 5,
    numRuns: 8,
    examples: [[0], [1], [32_768], [32_769]],
  });

  const { data } = picture("scene", 256, 128);
  const [once, again] = [await camera.encrypt(data), await camera.encrypt(data)];
  expect(once.length / data.length).toBeCloseTo(3.5, 2);
  expect(once).not.toEqual(again);
  expect(await stranger.decrypt(once)).not.toEqual(data);
  for (const bad of [bytes.subarray(0, -1), once])
    await expect(PublicKey.fromBytes(bad)).rejects.toMatchObject({ code: "bad-key" });
});
