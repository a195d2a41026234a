import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { picture } from "../../bench/pictures.ts";
import { connectForTest, startServer } from "../../server/testing/harness.ts";
import { KEY_SEED, secrets, useKnownKey } from "../../server/testing/known-key.ts";
import { coefficientOf, N } from "../../server/testing/reference.ts";
import { startRelay } from "../../server/testing/relay.ts";
import { HEARTBEAT } from "./protocol/limits.ts";

useKnownKey();
const { app, url } = await startServer();
afterAll(() => app.close());
const frame = picture("scene", 8, 8);
const onReply = (change) => (message, client) =>
  message.type ? [message] : change(message, client);
const onManifest = (change) => (message) => [
  message.manifest
    ? { ...message, manifest: { ...message.manifest, ...change(message.manifest) } }
    : message,
];

async function processThrough(tamper) {
  const relay = await startRelay(url, tamper);
  const result = connectForTest(relay.url).then((veil) => veil.process(frame));
  return {
    ...relay,
    error: await result.then(
      () => undefined,
      (error) => error,
    ),
  };
}

test.each([
  ["a cut reply", (reply) => [reply.subarray(0, -1)], "bad-message", /truncated/],
  [
    "a padded reply",
    (reply) => [Buffer.concat([reply, Buffer.of(0)])],
    "bad-message",
    /longer than/,
  ],
  ["another version", (reply) => [reply.with(4, 9)], "bad-message", /version 9/],
  [
    "the reply to another ciphertext",
    (reply) => [reply.with(7, 1)],
    "bad-message",
    /not the one expected/,
  ],
  [
    "a reply out of turn",
    (reply) => [{ type: "cost", prepareMs: 1, finishMs: 1 }, reply],
    "bad-message",
    /out of order/,
  ],
  ["an oversized message", () => [Buffer.alloc(2 ** 20)], "too-large", /too large/],
  ["a dropped connection", (_, client) => client.terminate() ?? [], "connection-lost", /was lost/],
  [
    "an escape sequence",
    () => [{ type: "failed", code: "busy", message: "a\u001b[2Jb" }],
    "busy",
    /^a \[2Jb$/,
  ],
])("%s gives a clear error and no frame", async (_, change, code, cause) => {
  expect((await processThrough(onReply(change))).error).toMatchObject({
    code,
    message: expect.stringMatching(cause),
  });
});

test("a silent server is given up", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const wait = () => vi.advanceTimersByTime(HEARTBEAT.ms * (HEARTBEAT.misses + 1));
  const { error } = await processThrough(({ type }) => {
    if (type === "accepted") wait();
    return [];
  });
  expect(error).toMatchObject({
    code: "connection-lost",
    message: expect.stringContaining("silent"),
  });
});

describe("a manifest", () => {
  test.each([
    ["name primes", () => ({ primes: [12289] })],
    ["name a preset of its own", () => ({ preset: "tiny" })],
    ["choose the seed", () => ({ seed: Array(32).fill(0) })],
    ["ask for finer rounding than the client's own", () => ({ bits: 30 })],
    [
      "multiply the client's work",
      ({ tiling }) => ({
        tiling: { ...tiling, area: { ...tiling.area, height: 32_000 }, stride: 4000 },
      }),
    ],
    ["change the lane", () => ({ lane: "live" })],
    ["hold frames back", () => ({ batch: 2 })],
    ["read a channel that is not there", ({ feeds }) => ({ feeds: [{ ...feeds[0], channel: 1 }] })],
    [
      "ask for a vast result",
      ({ result }) => ({ result: { ...result, view: { ...result.view, width: 30_000 } } }),
    ],
    [
      "ask for aid that the client has not offered",
      () => ({
        rounds: [
          {
            perTile: true,
            aids: [{ function: "max", origins: [0], level: 0, gain: 1, shift: 0, bits: 12 }],
          },
        ],
      }),
    ],
  ])("cannot %s", async (_, change) => {
    const { error, sent } = await processThrough(onManifest(change));
    expect(error).toMatchObject({ code: "bad-message" });
    expect(sent.filter((message) => message[5] === 3)).toEqual([]);
  });
});

test("two connections with one key send the same key pieces, and never the same c1", async () => {
  const relays = [await startRelay(url), await startRelay(url)];
  for (const relay of relays) {
    const veil = await connectForTest(relay.url);
    await veil.process(frame);
    await veil.configure({ pipeline: "invert", width: 8, height: 8, lane: "boot" });
    await Promise.all([veil.process(frame), veil.process(frame)]);
  }
  const [pieces, ciphertexts] = [2, 3].map((kind) =>
    relays.map(({ sent }) => sent.filter((message) => message[5] === kind)),
  );
  expect(pieces[0]).toHaveLength(380);
  expect(Buffer.compare(...pieces.map((list) => Buffer.concat(list)))).toBe(0);
  expect(ciphertexts.map((list) => list.map((message) => message.readBigUInt64LE(7)))).toEqual([
    [0n, 1n, 2n],
    [0n, 1n, 2n],
  ]);
  expect(new Set(ciphertexts.flat().map((message) => message.toString("hex", 20, 52))).size).toBe(
    2,
  );
  expect(new Set(ciphertexts.flat().map((message) => message.toString("hex", 52))).size).toBe(6);
  expect(Buffer.concat(relays[0].sent).indexOf(KEY_SEED)).toBe(-1);
});

test("a reply forged to decrypt to the key changes nothing that the server can see", async () => {
  const full = picture("scene", 256, 128);
  const forge = onReply((reply) => {
    // c1 is a constant quarter turn and c0 is zero, so the samples are a quarter turn times s.
    const forged = Buffer.from(reply).fill(0, 21);
    forged.writeUInt32LE(2 ** (reply[20] - 2), 21);
    return [forged];
  });
  const [honest, dishonest] = [await startRelay(url), await startRelay(url, forge)];
  const results = [];
  for (const relay of [honest, dishonest]) {
    const veil = await connectForTest(relay.url, { width: 256, height: 128 });
    for await (const out of veil.stream([full, full])) results.push(out.data);
    await veil.close();
    await vi.waitFor(() => expect(relay.closes).toHaveLength(1));
  }
  const key = Array.from({ length: N }, (_, at) => secrets.main[coefficientOf(at)]);
  expect(Array.from(results[2], (sample) => Math.round((sample - 127.5) / 64) + 0)).toEqual(key);
  const visible = ({ sent, closes }) => [
    // The seed is random, and its JSON has no fixed length.
    sent
      .filter((message) => !message.includes('"seed"'))
      .map((message) => [message.length, message.toString("hex", 0, 20)]),
    closes,
  ];
  expect(visible(dishonest)).toEqual(visible(honest));
});
