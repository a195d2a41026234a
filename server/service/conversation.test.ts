import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { arcsineTable, Cipher, Key, KeyPieces } from "#wasm";
import { encodeControl } from "../../web/sdk/protocol/control.ts";
import { HEARTBEAT, MAX_MESSAGE_BYTES } from "../../web/sdk/protocol/limits.ts";
import { loadScheme } from "../scheme.ts";
import { startServer } from "../testing/harness.ts";
import { useKnownKey } from "../testing/known-key.ts";

useKnownKey();
const { preset } = await loadScheme();
const { app, url, engine } = await startServer();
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

/** A client that sends whatever it is told to, after the steps of a good one up to `stage`. */
async function rawClient(stage, fields = {}) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/stream`);
  onTestFinished(() => socket.terminate());
  const [cipher, heard] = [new Cipher(key), []];
  socket.on("message", (data) =>
    heard.push(data[5] === 1 ? JSON.parse(data.subarray(6)) : { type: "reply" }),
  );
  const closed = once(socket, "close").then(([code]) => code);
  await once(socket, "open");
  const hello = encodeControl({ type: "hello", seed: [...cipher.seed] });
  for (const message of [[hello], [job(fields)], pieces]
    .slice(0, ["open", "hello", "job", "keys"].indexOf(stage))
    .flat())
    socket.send(message);
  const encrypt = (count = 8, bits = 11) =>
    cipher.encrypt(new Uint8Array(count), arcsineTable(), bits);
  const all = (type) => heard.filter((message) => message.type === type);
  return { socket, heard, all, closed, hello, encrypt };
}

test.each([
  ["text", "open", () => "hello", /must be binary/],
  ["an empty message", "open", () => new Uint8Array(0), /truncated/],
  ["another magic number", "open", ({ hello }) => hello.with(0, 0), /not in a Veilcast format/],
  ["another version", "open", ({ hello }) => hello.with(4, 2), /format version 2/],
  ["cut JSON", "open", ({ hello }) => hello.subarray(0, 30), /control message is invalid/],
  [
    "a short seed",
    "open",
    () => encodeControl({ type: "hello", seed: [1] }),
    /control message is invalid/,
  ],
  ["a job before hello", "open", () => job(), /job came out of order/],
  ["a second hello", "hello", ({ hello }) => hello, /second hello came out of order/],
  ["keys before a job", "hello", () => pieces[0], /key piece came out of order/],
  ["a skipped key piece", "job", () => pieces[1], /key piece is not the one expected/],
  ["a cut key piece", "job", () => pieces[0].subarray(0, -1), /truncated/],
  [
    "a residue past its prime",
    "job",
    () => pieces[0].slice().fill(255, 41),
    /residue is out of range/,
  ],
  ["a ciphertext before keys", "job", ({ encrypt }) => encrypt(), /ciphertext came out of order/],
  ["a cut ciphertext", "keys", ({ encrypt }) => encrypt().subarray(0, -1), /truncated/],
  [
    "a padded ciphertext",
    "keys",
    ({ encrypt }) => Uint8Array.of(...encrypt(), 0),
    /longer than its header/,
  ],
  [
    "a skipped ciphertext",
    "keys",
    ({ encrypt }) => encrypt() && encrypt(),
    /ciphertext is not the one expected/,
  ],
  [
    "a ciphertext of another size",
    "keys",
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
  let release: () => void;
  const [held, run] = [new Promise((resolve) => (release = resolve)), engine.run.bind(engine)];
  const tasks = vi.spyOn(engine, "run").mockImplementation((task) => held.then(() => run(task)));
  onTestFinished(() => tasks.mockRestore());
  const { socket, all, encrypt } = await rawClient("keys");
  for (let sent = 0; sent < 30; sent++) socket.send(encrypt());
  await vi.waitFor(() => expect(tasks).toHaveBeenCalled(), 10_000);
  await sleep(500);
  expect(tasks).toHaveBeenCalledTimes(all("accepted")[0].window);
  expect([...app.websocketServer.clients].map(({ isPaused }) => isPaused)).toContain(true);
  release();
  await vi.waitFor(() => expect(all("reply")).toHaveLength(30), 20_000);
});

test("a client that asks for nothing, or stops answering, loses its place", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const [idle, gone] = [await rawClient("hello"), await rawClient("job")];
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
