import { afterAll, expect, test, vi } from "vitest";
import { picture } from "../../bench/pictures.ts";
import { connectForTest, startServer } from "../../server/testing/harness.ts";
import { useKnownKey } from "../../server/testing/known-key.ts";
import { connect, listPipelines } from "./index.ts";
import { encodeControl } from "./protocol/control.ts";

useKnownKey();
const { app, url } = await startServer({ prepareAhead: true });
afterAll(() => app.close());
const job = { pipeline: "identity", width: 8, height: 8, lane: "boot" };

test("reports keys, frames and masks as they go, and counts every byte", async () => {
  const [events, onBank, onCiphertext] = [[], vi.fn(), vi.fn()];
  const veil = await connectForTest(url, {
    width: 300,
    height: 200,
    onProgress: (event) => events.push(event),
    onBank,
    onCiphertext,
  });
  const { stats } = await veil.process(picture("scene", 300, 200));
  expect(veil.info).toEqual({
    pipeline: "identity",
    preset: "video",
    lane: "boot",
    engine: "plaintext",
    backend: "wasm",
    inputs: 1,
    batch: 1,
    ciphertexts: 2,
    result: { form: "bytes", width: 300, height: 200, channels: 1 },
    errorBound: expect.closeTo(0.45, 1),
    keyBytes: 63_462_620,
  });
  for (const [stage, total] of [
    ["keygen", veil.info.keyBytes],
    ["upload", veil.info.keyBytes],
    ["frame", 2],
  ]) {
    const done = events.filter((event) => event.stage === stage).map((event) => event.done);
    expect(done).toEqual(done.toSorted((a, b) => a - b));
    expect([done.length > 2, done.at(-1)]).toEqual([true, total]);
  }
  expect(stats).toMatchObject({
    pixels: 60_000,
    ciphertexts: 2,
    bytesUp: onCiphertext.mock.calls.reduce(
      (sum, [{ length }]) => sum + length,
      encodeControl({ type: "frames", count: 1 }).length,
    ),
  });
  await vi.waitFor(
    () => expect(onBank).toHaveBeenLastCalledWith({ ready: 16, capacity: 16 }),
    20_000,
  );
});

test("a wrong frame is refused before it is sent, and the buffer of a right one is free at once", async () => {
  const onCiphertext = vi.fn();
  const [veil, good] = [await connectForTest(url, { onCiphertext }), picture("scene", 8, 8)];
  for (const [wrong, cause] of [
    [{ data: good.data.subarray(1) }, "needs 64 samples, not 63"],
    [{ channels: 3 }, "needs 192 samples"],
    [{ width: 4, height: 16 }, "the job is for 8×8"],
    [{ data: new Float32Array(64) }, "must be a Uint8Array"],
    [{ data: new Uint16Array(64) }, "must be a Uint8Array"],
    [{ channels: undefined }, "positive whole numbers"],
  ]) {
    await expect(veil.process({ ...good, ...wrong })).rejects.toMatchObject({
      code: "bad-frame",
      message: expect.stringContaining(cause),
    });
  }
  expect(onCiphertext).not.toHaveBeenCalled();

  const reused = { ...good, data: Buffer.from(good.data) };
  const results = [
    veil.process(reused),
    veil.configure({ ...job, pipeline: "invert" }),
    veil.process(reused),
  ];
  reused.data.fill(0);
  const [plain, , inverted] = await Promise.all(results);
  expect([plain.data, inverted.data]).toEqual([good.data, good.data.map((x) => 255 - x)]);
});

test("closing rejects what waits and what follows, and is no failure", async () => {
  const onError = vi.fn();
  const veil = await connectForTest(url, { onError });
  const waiting = expect(veil.process(picture("white", 8, 8))).rejects.toMatchObject({
    code: "closed",
  });
  await veil.close();
  await waiting;
  await expect(veil.configure(job)).rejects.toMatchObject({ code: "closed" });
  expect(onError).not.toHaveBeenCalled();
  await vi.waitFor(() => expect(app.websocketServer.clients.size).toBe(0));
});

test("aborting stops the upload of keys", async () => {
  const [stopper, stages] = [new AbortController(), []];
  const onProgress = ({ stage }) => stages.push(stage) === 5 && stopper.abort(new Error("enough"));
  await expect(connect(url, { ...job, onProgress, signal: stopper.signal })).rejects.toThrow(
    "enough",
  );
  await vi.waitFor(() => expect(app.websocketServer.clients.size).toBe(0));
  expect(stages).toHaveLength(5);
});

test.each([
  [{ pipeline: "nonesuch" }, "unknown-pipeline", /no pipeline "nonesuch".*identity, invert/],
  [{ width: 0 }, "bad-frame", /0×8×1/],
  [{ width: 9000 }, "too-large", /8192 pixels a side/],
  [{ backend: "abacus" }, "bad-argument", /auto, wasm, webgpu/],
])("connecting with %j fails before any key is made", async (options, code, cause) => {
  const onProgress = vi.fn();
  await expect(connect(url, { ...job, ...options, onProgress })).rejects.toMatchObject({
    code,
    message: expect.stringMatching(cause),
  });
  expect(onProgress).not.toHaveBeenCalled();
});

test("a server that has stopped is named", async () => {
  const stopped = await startServer();
  await stopped.app.close();
  const failure = {
    code: "unreachable",
    message: expect.stringContaining(new URL(stopped.url).host),
  };
  await expect(connect(stopped.url, job)).rejects.toMatchObject(failure);
  await expect(listPipelines(stopped.url)).rejects.toMatchObject(failure);
});
