import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { Cipher, Key, KeyPieces, Preset } from "#wasm";
import { arcsineTable } from "#wasm-server";
import { randomCredential } from "../../web/sdk/credentials.ts";
import { encodeControl } from "../../web/sdk/protocol/control.ts";
import { HEARTBEAT, MAX_MESSAGE_BYTES } from "../../web/sdk/protocol/limits.ts";

import { startServer } from "../testing/harness.ts";
import { useKnownKey } from "../testing/known-key.ts";

useKnownKey();
const { app, url, engines } = await startServer({ limits: { connections: 16 } });
const preset = new Preset("video");
afterAll(() => app.close());
const key = new Key(preset);
const generator = new KeyPieces(key);
const pieces = Array.from({ length: preset.keyPieces }, (_, index) => generator.piece(index));
const job = (fields) =>
  encodeControl({
    type: "job",
    pipeline: "identity",
    width: 4,
    height: 2,
    channels: 1,
    lane: "boot",
    ...fields,
  });

const frames = (count = 1) => encodeControl({ type: "frames", count });

/** A client that sends whatever it is told to, after the steps of a good one up to `stage`. */
async function rawClient(stage, fields = {}) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/stream`);
  onTestFinished(() => socket.terminate());
  const [cipher, heard] = [new Cipher(key, false), []];
  socket.on("message", (data) =>
    heard.push(data[5] === 1 ? JSON.parse(data.subarray(6)) : { type: "reply" }),
  );
  const closed = once(socket, "close").then(([code]) => code);
  await once(socket, "open");
  const seed = encodeControl({
    type: "seed",
    preset: "video",
    seed: [...cipher.seed],
    claim: randomCredential(),
    keep: false,
  });
  const stages = { open: [], job: [job(fields)], seed: [seed], keys: pieces, frames: [frames()] };
  const upToStage = Object.values(stages).slice(0, Object.keys(stages).indexOf(stage) + 1);
  for (const message of upToStage.flat()) socket.send(message);
  const encrypt = (count = 8, bits = 11) =>
    cipher.encrypt(new Uint8Array(count), arcsineTable(), bits);
  const all = (type) => heard.filter((message) => message.type === type);
  return { socket, heard, all, closed, seed, encrypt };
}

test.each([
  ["text", "open", () => "hello", /must be binary/],
  ["an empty message", "open", () => new Uint8Array(0), /truncated/],
  ["another magic number", "open", () => job().with(0, 0), /not in a Veilcast format/],
  ["another version", "open", () => job().with(4, 2), /format version 2/],
  ["cut JSON", "open", () => job().subarray(0, 30), /control message is invalid/],
  [
    "a short seed",
    "job",
    () => encodeControl({ type: "seed", preset: "video", seed: [1] }),
    /control message is invalid/,
  ],
  ["a seed before a job", "open", ({ seed }) => seed, /seed came out of order/],
  [
    "a public key that no order asked for",
    "job",
    () => key.publicKey(),
    /public key came out of order/,
  ],
  ["a secret key", "open", () => key.store(), /another kind/],
  ["a second seed", "seed", ({ seed }) => seed, /second seed came out of order/],
  ["keys before a seed", "job", () => pieces[0], /key piece came out of order/],
  ["a skipped key piece", "seed", () => pieces[1], /key piece is not the one expected/],
  ["a cut key piece", "seed", () => pieces[0].subarray(0, -1), /truncated/],
  [
    "a residue past its prime",
    "seed",
    () => pieces[0].slice().fill(255, 41),
    /residue is out of range/,
  ],
  ["a piece after the last", "keys", () => pieces[0], /key piece came out of order/],
  ["frames before keys", "seed", () => frames(), /frames came out of order/],
  ["more frames than agreed", "keys", () => frames(2), /more frames than the manifest/],
  ["an unannounced ciphertext", "keys", ({ encrypt }) => encrypt(), /ciphertext came out of order/],
  ["a job within a batch", "frames", () => job(), /job came out of order/],
  ["a batch within a batch", "frames", () => frames(), /frames came out of order/],
  ["a cut ciphertext", "frames", ({ encrypt }) => encrypt().subarray(0, -1), /truncated/],
  [
    "a padded ciphertext",
    "frames",
    ({ encrypt }) => Uint8Array.of(...encrypt(), 0),
    /longer than its header/,
  ],
  [
    "a skipped ciphertext",
    "frames",
    ({ encrypt }) => encrypt() && encrypt(),
    /ciphertext is not the one expected/,
  ],
  [
    "a ciphertext of another size",
    "frames",
    ({ encrypt }) => encrypt(9),
    /length is not the one expected/,
  ],
])("%s ends the connection with its cause", async (_, stage, make, cause) => {
  const client = await rawClient(stage);
  client.socket.send(make(client));
  expect(await client.closed).toBe(1008);
  expect(client.heard.at(-1)).toEqual({
    type: "failed",
    code: "bad-message",
    message: expect.stringMatching(cause),
  });
  expect(client.all("reply")).toEqual([]);
});

test("an oversized message ends the connection", async () => {
  const { socket, closed } = await rawClient("job");
  socket.send(new Uint8Array(MAX_MESSAGE_BYTES + 1));
  expect(await closed).toBe(1009);
});

test.each([
  [{ pipeline: "nonesuch" }, "unknown-pipeline"],
  [{ width: 8193 }, "too-large"],
  [{ width: 8192, height: 8192 }, "too-large"],
  [{ height: 0.5 }, "bad-frame"],
  [{ lane: "other" }, "cannot-plan"],
])("the job %j is refused as %s, and another can follow", async (fields, code) => {
  const { socket, heard } = await rawClient("job", fields);
  socket.send(job());
  await vi.waitFor(
    () => expect(heard).toMatchObject([{ type: "refused", code }, { type: "accepted" }]),
    5000,
  );
});

test("a client that ignores the window is held back, and loses nothing", async () => {
  const { socket, all, encrypt } = await rawClient("keys");
  await vi.waitFor(() => expect(all("keys")).toHaveLength(1 + pieces.length), 10_000);
  const engine = engines.video;
  let release: () => void;
  const [held, run] = [new Promise((resolve) => (release = resolve)), engine.run.bind(engine)];
  const tasks = vi.spyOn(engine, "run").mockImplementation((task) => held.then(() => run(task)));
  onTestFinished(() => tasks.mockRestore());
  for (let sent = 0; sent < 30; sent++)
    for (const message of [frames(), encrypt()]) socket.send(message);
  await vi.waitFor(() => expect(tasks).toHaveBeenCalled(), 10_000);
  await sleep(500);
  expect(tasks).toHaveBeenCalledTimes(all("accepted")[0].window);
  expect([...app.websocketServer.clients].map(({ isPaused }) => isPaused)).toContain(true);
  release();
  await vi.waitFor(() => expect(all("reply")).toHaveLength(30), 90_000);
});

test("a client that asks for nothing, or stops answering, loses its place", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const [idle, gone] = [await rawClient("open"), await rawClient("job")];
  while (gone.heard.length === 0) await sleep(10);
  vi.advanceTimersByTime(HEARTBEAT.ms * (HEARTBEAT.misses + 1));
  expect(await Promise.all([idle.closed, gone.closed])).toEqual([1008, 1006]);
  expect(idle.heard.at(-1).message).toBe("No job came in time.");
});

test("past the limit of connections the refusal is clear", async () => {
  await vi.waitFor(() => expect(app.websocketServer.clients.size).toBe(0));
  for (let open = 0; open < 16; open++) await rawClient("open");
  const { heard, closed } = await rawClient("open");
  await closed;
  expect(heard).toMatchObject([{ type: "failed", code: "busy" }]);
});
