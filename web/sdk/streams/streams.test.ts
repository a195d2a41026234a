import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import instantiate, { Cipher, Key } from "#wasm";
import { picture } from "../../../bench/pictures.ts";
import { applyBuiltIn, worstError } from "../../../bench/plain-filters.ts";
import { startEngine } from "../../../server/engines/index.ts";
import { pipeline } from "../../../server/index.ts";
import { startServer } from "../../../server/testing/harness.ts";
import { startRelay } from "../../../server/testing/relay.ts";
import { joinConference, publish, readLink, SecretKey, watch } from "../index.ts";
import { encodeControl } from "../protocol/control.ts";
import { CHUNK_SAMPLES } from "./conference.ts";

const { app, url } = await startServer({
  engine: (scheme) => startEngine("native", scheme),
  pipelines: [pipeline("pair", (a, b) => [[a.channel(2)], [b.channel(0).times(-1).plus(255)]])],
});
afterAll(() => app.close());
const [key, otherKey] = [await SecretKey.generate(), await SecretKey.generate()];
const size = { width: 40, height: 30 };
const [scene, noise] = [picture("scene", 40, 30), picture("noise", 40, 30)];

async function closing(opening) {
  const opened = await opening;
  onTestFinished(() => opened.close());
  return opened;
}
const viewerOf = (pipeline, options = {}, server = url) =>
  closing(
    watch(server, {
      stream: expect.getState().currentTestName.slice(0, 99),
      key,
      pipeline,
      ...options,
    }),
  );
const cameraOn = (link, options) => closing(publish(link, { ...size, ...options }));
async function all(frames) {
  const list = [];
  for await (const frame of frames) list.push(frame);
  return list;
}
const through = (relay, link) => `${link}&server=${relay.url}`;

test("a viewer gets every frame of a camera, in order, and ends with it", async () => {
  const viewer = await viewerOf("background");
  const frames = Array.from({ length: 20 }, (_, at) => (at % 3 ? scene : noise));
  const results = all(viewer);
  const camera = await cameraOn(viewer.link);
  await camera.stream(frames);
  await camera.close();
  const errors = (await results).map(({ data }, at) =>
    worstError(data, applyBuiltIn("background", frames[at], frames.slice(0, at))),
  );
  expect([errors.length, Math.max(...errors) <= 1]).toEqual([20, true]);
});

test("a camera's frames are bootstrapped under the viewer's keys", async () => {
  const viewer = await viewerOf("edges");
  const results = all(viewer);
  const camera = await cameraOn(viewer.link);
  await camera.send(scene);
  await camera.close();
  const [{ data }] = await results;
  expect(viewer.info).toMatchObject({ lane: "boot", engine: "native" });
  expect(worstError(data, applyBuiltIn("edges", scene, []))).toBeLessThanOrEqual(1);
});

test("a camera waits for a viewer, and for the next when that one leaves", async () => {
  const gone = await viewerOf("identity");
  await gone.close();
  const coming = cameraOn(gone.link);
  for (const [name, wanted] of [
    ["identity", scene.data],
    ["invert", scene.data.map((x) => 255 - x)],
  ]) {
    const viewer = await viewerOf(name);
    const [{ value }] = await Promise.all([viewer.frames().next(), (await coming).send(scene)]);
    expect([viewer.link, value.data]).toEqual([gone.link, wanted]);
    await viewer.close();
    await vi.waitFor(async () =>
      expect((await app.inject("/metrics")).body).toMatch(/veilcast_held_bytes 0/),
    );
  }
});

test("a mosaic puts each camera in its place, holds a late one, and leaves the rest black", async () => {
  const viewer = await viewerOf("mosaic");
  const [a, b, c] = ["scene", "noise", "white"].map((kind) => picture(kind, 40, 30, 3));
  const first = await cameraOn(viewer.link, { channels: 3 });
  const last = await cameraOn(viewer.link, { channels: 3, input: 3 });
  const frames = viewer.frames();
  const next = async (...sent) => (await Promise.all([frames.next(), ...sent]))[0].value;
  const joined = (topLeft, bottomRight) => {
    const data = new Uint8Array(80 * 60 * 3);
    for (let y = 0; y < 30; y++) {
      data.set(topLeft.data.subarray(120 * y, 120 * (y + 1)), 240 * y);
      data.set(bottomRight.data.subarray(120 * y, 120 * (y + 1)), 240 * (y + 30) + 120);
    }
    return { width: 80, height: 60, channels: 3, data };
  };
  expect(await next(first.send(a), last.send(b))).toMatchObject(joined(a, b));
  expect(await next(first.send(c))).toMatchObject(joined(c, b));

  for (const [options, cause] of [
    [{ channels: 3, input: 3 }, /only 1, 2 can be had/],
    [{ channels: 1 }, /takes frames of 40×30×3, and not 40×30×1/],
  ]) {
    await expect(publish(viewer.link, { ...size, ...options })).rejects.toMatchObject({
      code: "stream-conflict",
      message: expect.stringMatching(cause),
    });
  }
  await expect(viewerOf("blur")).rejects.toMatchObject({ code: "stream-conflict" });
  expect(await next(last.send(a))).toMatchObject(joined(c, a));
});

test("a camera keeps its place when the viewer comes back", async () => {
  const gone = await viewerOf("mosaic");
  const [first, second] = [await cameraOn(gone.link), await cameraOn(gone.link)];
  await first.close();
  await gone.close();
  const viewer = await viewerOf("mosaic");
  const [{ value }] = await Promise.all([viewer.frames().next(), second.send(noise)]);
  expect([...value.data.subarray(0, 80)]).toEqual([
    ...Array(40).fill(0),
    ...noise.data.subarray(0, 40),
  ]);
});

test("panels can mix channels", async () => {
  const viewer = await viewerOf("pair");
  const colour = picture("noise", 40, 30, 3);
  const cameras = [await cameraOn(viewer.link, colour), await cameraOn(viewer.link, colour)];
  const [{ value }] = await Promise.all([
    viewer.frames().next(),
    ...cameras.map((each) => each.send(colour)),
  ]);
  const plane = (channel) => colour.data.filter((_, at) => at % 3 === channel);
  expect(value).toMatchObject({ width: 40, height: 60, channels: 1 });
  expect([...value.data]).toEqual([...plane(2), ...plane(0).map((x) => 255 - x)]);
});

test("a server that offers a public key of its own is caught before any frame", async () => {
  const viewer = await viewerOf("identity");
  const forged = (await otherKey.publicKey()).toBytes();
  const relay = await startRelay(url, (message) => [message[5] === 6 ? forged : message]);
  await expect(publish(through(relay, viewer.link), size)).rejects.toMatchObject({
    code: "wrong-key",
  });
  expect(relay.sent.map((message) => message[5])).toEqual([1]);
  // A camera that failed has not ended the stream.
  const [{ value }] = await Promise.all([
    viewer.frames().next(),
    cameraOn(viewer.link).then((camera) => camera.send(scene)),
  ]);
  expect(value.data).toEqual(scene.data);
  expect(readLink(viewer.link).fingerprint).toBe((await key.publicKey()).fingerprint);
});

test("a stolen camera holds no secret, hears no result, and cannot watch", async () => {
  const viewer = await viewerOf("identity");
  const heard = [];
  const relay = await startRelay(url, (message) => heard.push(message) && [message]);
  const secrets = [
    vi.spyOn(Key, "restore"),
    vi.spyOn(Key.prototype, "free"),
    vi.spyOn(Cipher.prototype, "free"),
  ];
  onTestFinished(() => vi.restoreAllMocks());
  const camera = await cameraOn(through(relay, viewer.link));
  const frames = viewer.frames();
  await Promise.all([frames.next(), camera.send(scene)]);

  // All that it knows is the link, whose grant it now tries as a ticket.
  const eavesdropped = [];
  const thief = await startRelay(url, (message) => eavesdropped.push(message.type) && [message]);
  const socket = new WebSocket(thief.url);
  onTestFinished(() => socket.terminate());
  socket.on("open", () => {
    const order = { type: "watch", pipeline: "identity", publicKey: true, late: "hold" };
    socket.send(encodeControl({ ...order, ticket: readLink(viewer.link).grant }));
    socket.send(heard.find((message) => message[5] === 6));
  });
  await vi.waitFor(() => expect(eavesdropped).toEqual(["waiting"]));
  const [{ value }] = await Promise.all([frames.next(), camera.send(noise)]);
  expect([value.data, eavesdropped]).toEqual([noise.data, ["waiting"]]);

  expect(heard.filter(({ type }) => !type).map((message) => message[5])).toEqual([6]);
  expect(relay.sent.map((message) => message[5])).toEqual([1, 1, 7, 1, 7]);
  expect(secrets[0]).not.toHaveBeenCalled();
  await viewer.close();
  for (const spy of secrets) spy.mockClear();
  await camera.close();
  // It had none to wipe.
  for (const spy of secrets) expect(spy).not.toHaveBeenCalled();
});

test("a camera keeps nothing that would open a frame that it has sent", async () => {
  const [seeds, draw] = [[], crypto.getRandomValues.bind(crypto)];
  const viewer = await viewerOf("identity");
  vi.spyOn(crypto, "getRandomValues").mockImplementation((bytes) => {
    if (draw(bytes).length === 32) seeds.push(Buffer.from(bytes));
    return bytes;
  });
  onTestFinished(() => vi.restoreAllMocks());
  const camera = await cameraOn(viewer.link);
  const { memory } = await instantiate();
  const held = () => seeds.map((seed) => Buffer.from(memory.buffer).includes(seed));
  expect(held()).toEqual([true]);
  await Promise.all([viewer.frames().next(), camera.send(scene)]);
  expect(held()).toEqual([false, true]);
});

test("a stream's name is no way in, to watch or to publish", async () => {
  const [owner, stranger] = [
    await viewerOf("identity"),
    await viewerOf("identity", { key: otherKey }),
  ];
  const [own, strange] = [await cameraOn(owner.link), await cameraOn(stranger.link)];
  const seen = await Promise.all([
    owner.frames().next(),
    stranger.frames().next(),
    strange.send(noise),
    own.send(scene),
  ]);
  expect(seen.slice(0, 2).map(({ value }) => value.data)).toEqual([scene.data, noise.data]);
});

test("what cannot work is refused at once, and every wait can be aborted", async () => {
  await expect(viewerOf("nonesuch")).rejects.toMatchObject({ code: "unknown-pipeline" });
  await expect(viewerOf("blur", { key: await key.publicKey() })).rejects.toMatchObject({
    code: "bad-argument",
  });
  const viewer = await viewerOf("blur");
  await expect(publish(viewer.link.slice(0, 70), size)).rejects.toThrow(/not a whole link/);
  const away = through(await startRelay(url), viewer.link);
  await expect(publish(away, { ...size, token: "x".repeat(16) })).rejects.toThrow(/leads on to/);
  const signal = () => ({ signal: AbortSignal.timeout(20) });
  const timeout = { name: "TimeoutError" };
  await expect(viewer.frames(signal()).next()).rejects.toMatchObject(timeout);
  await expect((await cameraOn(viewer.link)).send(scene, signal())).rejects.toMatchObject(timeout);
  await viewer.close();
  await expect(publish(viewer.link, { ...size, ...signal() })).rejects.toMatchObject(timeout);
});

test("each member of a conference hears exactly the sum of the others", async () => {
  const length = 3 * CHUNK_SAMPLES;
  const voices = [1, 2, 3].map((seed) =>
    Int16Array.from({ length }, (_, at) =>
      at < 2 ? [32_767, -32_768][at] : Math.imul(at * seed, 0x9e3779b1) >> 16,
    ),
  );
  const members = [];
  for (const _ of voices) members.push(await closing(joinConference(url, { stream: "call", key })));
  const heard = members.map(async (member) => {
    const chunks = [];
    for await (const chunk of member.listen()) if (chunks.push(chunk) === 3) break;
    return chunks;
  });
  await Promise.all(
    members.map((member, at) =>
      member.speak([voices[at].subarray(0, 77), voices[at].subarray(77)]),
    ),
  );
  for (const [at, chunks] of (await Promise.all(heard)).entries()) {
    const [a, b] = voices.filter((_, other) => other !== at);
    const wanted = Array.from(a, (sample, at) =>
      Math.max(-32_768, Math.min(32_767, sample + b[at])),
    );
    expect(chunks.flatMap(({ samples }) => [...samples])).toEqual(wanted);
  }
});
