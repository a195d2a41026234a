import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Key } from "#wasm";
import { picture } from "../../bench/pictures.ts";
import { pipeline } from "../../server/index.ts";
import { loadScheme } from "../../server/scheme.ts";
import { connectForTest, startServer } from "../../server/testing/harness.ts";
import { KEY_SEED, secrets, useKnownKey } from "../../server/testing/known-key.ts";
import { coefficientOf, N, unpack } from "../../server/testing/reference.ts";
import { startRelay } from "../../server/testing/relay.ts";
import { HEARTBEAT } from "./protocol/limits.ts";

useKnownKey();
const { app, url } = await startServer({
  pipelines: [
    pipeline("reals", (frame) => frame, { range: [0, 255] }),
    pipeline("fine", (frame) => frame, { preset: "deep" }),
  ],
});
afterAll(() => app.close());
const frame = picture("scene", 8, 8);
const onReply = (change) => (message, client) =>
  message.type ? [message] : change(message, client);
const onManifest = (change) => (message) => [
  message.manifest
    ? { ...message, manifest: { ...message.manifest, ...change(message.manifest) } }
    : message,
];

const ciphertextsIn = (sent) => sent.filter((message) => message[5] === 3);
const seedOf = (ciphertext) => ciphertext.toString("hex", 20, 52);
/** Each ciphertext's seed, numbered in the order seen, and its counter. */
function seriesOf(sent) {
  const seeds = [...new Set(ciphertextsIn(sent).map(seedOf))];
  return ciphertextsIn(sent).map(
    (message) => `${seeds.indexOf(seedOf(message))}:${message.readBigUInt64LE(7)}`,
  );
}
const aidOf = (operands) => ({
  function: "max",
  origins: Array(operands).fill(0),
  level: 0,
  gain: 2 ** 32 - 1,
  shift: 0,
  bits: 12,
});

/** On the live lane, which sends no keys and so is quick. */
async function processThrough(tamper, job = {}, input = frame) {
  const relay = await startRelay(url, tamper);
  const result = connectForTest(relay.url, { lane: "live", ...job }).then((veil) =>
    veil.process(input),
  );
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
  ["an oversized message", () => [Buffer.alloc(2 ** 21)], "too-large", /too large/],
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
    ["change the lane", () => ({ lane: "boot" })],
    ["hold frames back", () => ({ batch: 2 })],
    ["read a channel that is not there", ({ feeds }) => ({ feeds: [{ ...feeds[0], channel: 1 }] })],
    [
      "ask for a vast result",
      ({ result }) => ({ result: { ...result, view: { ...result.view, width: 30_000 } } }),
    ],
    [
      "ask for aid that the client has not offered",
      () => ({ rounds: [{ perTile: true, aids: [aidOf(1)] }] }),
    ],
  ])("cannot %s", async (_, change) => {
    const { error, sent } = await processThrough(onManifest(change));
    expect(error).toMatchObject({ code: "bad-message" });
    expect(ciphertextsIn(sent)).toEqual([]);
  });

  const decoding =
    (change) =>
    ({ result }) => ({ result: { ...result, decodings: [{ ...result.decodings[0], ...change }] } });
  const encoding =
    (change) =>
    ({ feeds: [feed] }) => ({ feeds: [{ ...feed, encoding: { ...feed.encoding, ...change } }] });

  test.each([
    ["have a channel sent twice", "identity", ({ feeds }) => ({ feeds: [...feeds, ...feeds] })],
    [
      "have frames kept and sent again outside a batch",
      "identity",
      ({ tiling }) => ({ tiling: { ...tiling, window: { ...tiling.window, history: 64 } } }),
    ],
    [
      "ask for endless aid",
      "identity",
      () => ({ rounds: Array(5).fill({ perTile: true, aids: Array(60).fill(aidOf(64)) }) }),
    ],
    ["give bytes a span that would wrap", "identity", decoding({ span: 2 ** 16 + 256 })],
    ["give bytes a start that would wrap", "identity", decoding({ low: -(2 ** 15) - 1 })],
    ["make decoding slow for some results", "reals", decoding({ span: 2 ** -1040 })],
    ["make encoding slow for some pixels", "reals", encoding({ gain: 2 ** -1060 })],
  ])("cannot %s", async (_, pipeline, change) => {
    const job = { pipeline, clientAided: true };
    const { error, sent } = await processThrough(onManifest(change), job);
    expect(error).toMatchObject({ code: "bad-message" });
    expect(ciphertextsIn(sent)).toEqual([]);
  });

  test("cannot tell a dark frame from a bright one by the range that it takes", async () => {
    const job = { pipeline: "reals" };
    const outcomes = async (high) => {
      const seen = [];
      for (const shade of ["black", "white"]) {
        const tamper = onManifest(encoding({ high }));
        const { error, sent } = await processThrough(tamper, job, picture(shade, 8, 8));
        seen.push(error?.code ?? ciphertextsIn(sent).length);
      }
      return seen;
    };
    expect(await outcomes(127)).toEqual(["bad-frame", "bad-frame"]);
    expect(await outcomes(255)).toEqual([1, 1]);
  });

  test("cannot probe floats by the range that it takes", async () => {
    const outcome = async (high, value, range) => {
      const floats = { ...frame, data: new Float32Array(64).fill(value) };
      const tamper = onManifest(encoding({ high }));
      const { error, sent } = await processThrough(tamper, { pipeline: "reals", range }, floats);
      return error?.code ?? ciphertextsIn(sent).length;
    };
    for (const value of [1, 200]) {
      expect(await outcome(127, value, [0, 255])).toBe("bad-frame");
      expect(await outcome(255, value, undefined)).toBe("bad-frame");
      expect(await outcome(255, value, [0, 255])).toBe(1);
    }
  });

  test("cannot have an input escape the check of its range", async () => {
    const second = ({ feeds: [feed] }) => ({
      inputs: 2,
      feeds: [feed, { ...feed, input: 1, encoding: { ...feed.encoding, high: 1 } }],
    });
    const job = { pipeline: "reals" };
    const { error, sent } = await processThrough(onManifest(second), job, [frame, frame]);
    expect(error).toMatchObject({ code: "bad-message" });
    expect(ciphertextsIn(sent)).toEqual([]);
  });
});

test("boot frames count up from the announced seed, and each live batch has its own", async () => {
  const relay = await startRelay(url);
  const veil = await connectForTest(relay.url);
  const jobs = [
    { pipeline: "identity", lane: "boot" },
    { pipeline: "identity", lane: "live" },
    { pipeline: "fine", lane: "live" },
  ];
  for (const job of [...jobs, ...jobs]) {
    await veil.configure({ ...job, width: 8, height: 8 });
    expect((await veil.process(frame)).data).toEqual(frame.data);
  }
  expect(seriesOf(relay.sent)).toEqual(["0:0", "1:0", "2:0", "0:1", "3:0", "4:0"]);
});

test("a result sent back in travels under a seed that the server has not seen", async () => {
  const relay = await startRelay(url);
  const veil = await connectForTest(relay.url);
  const once = await veil.process(frame);
  const twice = await veil.process(once);
  for await (const { data } of veil.stream([{ ...twice, data: twice.data.subarray() }, frame]))
    expect(data).toEqual(frame.data);
  expect(seriesOf(relay.sent)).toEqual(["0:0", "1:0", "2:0", "0:1"]);
});

test("a result that is sent again as history stays off the announced seed", async () => {
  const relay = await startRelay(url);
  const veil = await connectForTest(relay.url, { pipeline: "motion", batch: 4 });
  const result = await veil.process(frame);
  await veil.process(result);
  await veil.process(frame);
  expect(seriesOf(relay.sent)).toEqual(["0:0", "1:0", "2:0"]);
});

test("a result sent back in is clamped to the range, since a refusal would betray it", async () => {
  const job = { pipeline: "reals", lane: "live", range: [10, 100] };
  const veil = await connectForTest(url, job);
  const { values } = await veil.process(frame);
  values.fill(50).set([-7, 200, Number.NaN]);
  const { data } = await veil.process({ ...frame, data: values });
  expect([...data.subarray(0, 4)]).toEqual([10, 100, 10, 50]);
  await expect(veil.process({ ...frame, data: values.slice() })).rejects.toThrow(/outside/);
});

test("the key is wiped by the time that close resolves", async () => {
  const veil = await connectForTest(url, { lane: "live" });
  const free = vi.spyOn(Key.prototype, "free");
  onTestFinished(() => free.mockRestore());
  await veil.close();
  expect(free).toHaveBeenCalledOnce();
});

test("a reply forged from the next c1 does not unmask the client's aid", async () => {
  const { ring } = await loadScheme();
  const forge = (reply) => {
    // With the next c1 plus a quarter turn, a reply decrypts to the next mask plus s/4.
    const c1 = ring.liveC1(ciphertextsIn(relay.sent)[0].subarray(20, 52), 1n);
    c1[0] += 2 ** 30;
    const forged = Buffer.alloc(21 + 6 * N);
    forged.set([...reply.subarray(0, 19), 24, 24]);
    for (const [at, turn] of c1.entries()) forged.writeUIntLE(turn >>> 8, 21 + 3 * at, 3);
    return [forged];
  };
  const askForAid = onManifest(() => ({ rounds: [{ perTile: true, aids: [aidOf(1)] }] }));
  const relay = await startRelay(url, (message) => {
    if (message.type === "cost") return [];
    return message.type ? askForAid(message) : forge(message);
  });
  const job = { width: 256, height: 128, lane: "live", clientAided: true };
  const veil = await connectForTest(relay.url, job);
  // The server behind the relay asked for no aid, and ends the connection when it comes.
  await expect(veil.process(picture("scene", 256, 128))).rejects.toThrow(/out of order/);

  const [upload, answer] = ciphertextsIn(relay.sent);
  const shown = unpack(answer.subarray(52), 12, N).filter(
    (value, at) => value === (secrets.sparse[at] * 2 ** 10 + 2 ** 12) % 2 ** 12,
  );
  expect(shown.length).toBeLessThan(N / 512);
  expect(seedOf(answer)).not.toBe(seedOf(upload));
});

test("two connections with one key send the same key pieces, and never the same c1", async () => {
  const relays = [await startRelay(url), await startRelay(url)];
  for (const relay of relays) {
    const veil = await connectForTest(relay.url);
    await veil.process(frame);
    await veil.configure({ pipeline: "invert", width: 8, height: 8, lane: "boot" });
    await Promise.all([veil.process(frame), veil.process(frame)]);
    // While the server holds the keys, it asks for none.
    await veil.close();
    await vi.waitFor(() => expect(app.websocketServer.clients.size).toBe(0));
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
  expect(new Set(ciphertexts.flat().map(seedOf)).size).toBe(2);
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
