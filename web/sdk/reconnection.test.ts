import fc from "fast-check";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { picture } from "../../bench/pictures.ts";
import { applyBuiltIn, worstError } from "../../bench/plain-filters.ts";
import { pipeline } from "../../server/index.ts";
import { connectForTest, startServer } from "../../server/testing/harness.ts";
import { useKnownKey } from "../../server/testing/known-key.ts";
import { startRelay } from "../../server/testing/relay.ts";
import { HEARTBEAT } from "./protocol/limits.ts";

useKnownKey();
const trails = pipeline("trails", (frame) => frame.running((last) => last.plus(frame).over(2)));
const { app, url } = await startServer({ pipelines: [trails] });
afterAll(() => app.close());
const patient = { lane: "live", reconnectMs: 30_000 };
const frames = Array.from({ length: 24 }, (_, at) => {
  const frame = picture("noise", 8, 8);
  return { ...frame, data: frame.data.map((x) => x + 37 * at) };
});

async function expectWhole(veil, name, sent = frames) {
  const errors = [];
  for await (const { data } of veil.stream(sent)) {
    const at = errors.length;
    errors.push(worstError(data, applyBuiltIn(name, sent[at], sent.slice(0, at))));
  }
  expect([errors.length, Math.max(...errors) <= 1]).toEqual([sent.length, true]);
}

/** A ciphertext's seed and counter, which are all that its c1 follows from. */
function c1sOf(sent) {
  return sent
    .filter((message) => message[5] === 3)
    .map((message) => message.toString("hex", 7, 15) + message.toString("hex", 20, 52));
}

test("wherever connections break, every frame comes back once, in order, and no c1 is reused", async () => {
  const cuts = fc.uniqueArray(fc.integer({ min: 1, max: 60 }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(cuts, fc.constantFrom(1, 5), async (at, batch) => {
    let heard = 0;
    const relay = await startRelay(url, (message, client) =>
      at.includes(++heard) ? (client.terminate() ?? []) : [message],
    );
    await expectWhole(
      await connectForTest(relay.url, { ...patient, pipeline: "background", batch }),
      "background",
    );
    expect(new Set(c1sOf(relay.sent)).size).toBe(c1sOf(relay.sent).length);
  });
  await fc.assert(property, { seed: 8, numRuns: 10 });
});

test("a broken upload of keys resumes, and the boot lane goes on under a new seed", async () => {
  const cut = { keys: false, reply: 0 };
  const relay = await startRelay(url, (message, client) => {
    const breaks = (message.pieces === 100 && !cut.keys) || (!message.type && ++cut.reply === 2);
    cut.keys ||= breaks;
    return breaks ? (client.terminate() ?? []) : [message];
  });
  const onReconnect = vi.fn();
  const veil = await connectForTest(relay.url, {
    ...patient,
    pipeline: "motion",
    lane: "boot",
    onReconnect,
  });
  await expectWhole(veil, "motion", frames.slice(0, 3));

  const pieces = new Map();
  const sent = relay.sent.filter((message) => message[5] === 2);
  for (const piece of sent) {
    expect(Buffer.compare(pieces.get(piece.readUInt16LE(7)) ?? piece, piece)).toBe(0);
    pieces.set(piece.readUInt16LE(7), piece);
  }
  // Only those that were on their way can have gone twice.
  expect([pieces.size, sent.length <= 380 + 65]).toEqual([380, true]);
  expect(new Set(c1sOf(relay.sent)).size).toBe(c1sOf(relay.sent).length);
  expect(onReconnect.mock.calls.map(([retry]) => retry?.error.code)).toEqual([
    "connection-lost",
    undefined,
    "connection-lost",
    undefined,
  ]);
});

test("running state cannot be made again, so its loss is an error and never a wrong frame", async () => {
  const failed = { type: "failed", code: "shutting-down", message: "" };
  const relay = await startRelay(url, (message) =>
    message.type === "cost" ? [message, failed] : [message],
  );
  const veil = await connectForTest(relay.url, { ...patient, pipeline: "trails", lane: "boot" });
  expect((await veil.process(frames[0])).data).toHaveLength(64);
  await expect(veil.process(frames[1])).rejects.toMatchObject({ code: "shutting-down" });
});

test("a frame that crosses the server's word that the connection is idle is sent again", async () => {
  const idle = [{ type: "failed", code: "idle", message: "" }];
  const relay = await startRelay(url, (message) => [
    (message.type === "taken" && idle.pop()) || message,
  ]);
  const veil = await connectForTest(relay.url, patient);
  expect((await veil.process(frames[0])).data).toEqual(frames[0].data);
});

test("a shutdown answers the frames under way, and the job goes on when a server is back", async () => {
  const first = await startServer({ limits: { drainMs: 60_000 } });
  const onReconnect = vi.fn();
  const veil = await connectForTest(first.url, { ...patient, lane: "boot", onReconnect });
  const [engine, gate] = [first.engines.video, {}];
  const [held, run] = [new Promise((resolve) => (gate.open = resolve)), engine.run.bind(engine)];
  const tasks = vi.spyOn(engine, "run").mockImplementation((task) => held.then(() => run(task)));
  const underWay = veil.process(frames[0]);
  await vi.waitFor(() => expect(tasks).toHaveBeenCalled(), 10_000);

  const closed = first.app.close();
  await vi.waitFor(async () => expect((await fetch(`${first.url}/readyz`)).status).toBe(503));
  gate.open();
  await closed;
  expect((await underWay).data).toEqual(frames[0].data);

  const later = veil.process(frames[1]);
  await vi.waitFor(() => expect(onReconnect.mock.calls.length).toBeGreaterThan(1), 10_000);
  const second = await startServer({ port: Number(new URL(first.url).port) });
  onTestFinished(() => second.app.close());
  expect((await later).data).toEqual(frames[1].data);
  expect(onReconnect.mock.calls[0][0]).toMatchObject({
    attempt: 1,
    error: { code: "shutting-down" },
  });
});

test("a server that stays away is given up, once", async () => {
  const [gone, onError] = [await startServer(), vi.fn()];
  const veil = await connectForTest(gone.url, { lane: "live", reconnectMs: 300, onError });
  await gone.app.close();
  await expect(veil.process(frames[0])).rejects.toMatchObject({ code: "unreachable" });
  await vi.waitFor(() => expect(onError).toHaveBeenCalledOnce());
});

test("a frame that always breaks its connection is given up", async () => {
  const relay = await startRelay(url, (message, client) =>
    message.type ? [message] : (client.terminate() ?? []),
  );
  const veil = await connectForTest(relay.url, patient);
  await expect(veil.process(frames[0])).rejects.toMatchObject({ code: "connection-lost" });
});

test("an idle connection gives up its place, and comes back when there is work", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const strict = await startServer({ limits: { idleMs: HEARTBEAT.ms } });
  onTestFinished(() => strict.app.close());
  const veil = await connectForTest(strict.url, patient);
  vi.advanceTimersByTime(2 * HEARTBEAT.ms);
  await vi.waitFor(() => expect(strict.app.websocketServer.clients.size).toBe(0));
  expect((await veil.process(frames[0])).data).toEqual(frames[0].data);
});

test("aborting a wait leaves the connection in use", async () => {
  const veil = await connectForTest(url, patient);
  const stopper = new AbortController();
  const { signal } = stopper;
  const never = {
    async *[Symbol.asyncIterator]() {
      yield await new Promise(() => {});
    },
  };
  const waits = [
    veil.process(frames[0], { signal }),
    veil.stream(never, { signal }).next(),
    veil.configure({ pipeline: "identity", width: 8, height: 8 }, { signal }),
  ].map((wait) => wait.catch((reason) => reason));
  stopper.abort("enough");
  expect(await Promise.all(waits)).toEqual(["enough", "enough", "enough"]);
  await expect(veil.sendKeys({ signal })).rejects.toBe("enough");
  expect((await veil.process(frames[1])).data).toEqual(frames[1].data);
});
