import { Redis } from "ioredis";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { startValkey } from "../../../scripts/tools/valkey.ts";
import { VeilcastError } from "../../../web/sdk/errors.ts";
import { loadScheme } from "../../scheme.ts";
import { Urgency } from "../engine.ts";
import { parseAddress } from "./address.ts";
import { QueueSource } from "./source.ts";
import { QueueWorker } from "./worker.ts";

const [scheme, valkey] = await Promise.all([loadScheme(), startValkey("p@ss/word")]);
const redis = new Redis(parseAddress(valkey.url));
afterAll(async () => {
  redis.disconnect();
  await valkey.stop();
});

const log = { info() {}, warn() {} };
const bytes = (text) => new TextEncoder().encode(text);
const text = (parts) => Buffer.concat(parts).toString();
const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });
const program = { operations: [{ op: "constant", values: Float64Array.of(0.5, -3), limbs: 1 }] };
const newKeys = () => ({ pieces: Array.from({ length: 40 }, () => bytes(crypto.randomUUID())) });
const stored = () => redis.keys("*:bytes:*");

async function startEngine(patienceMs) {
  const source = new QueueSource(valkey.url, log, patienceMs);
  const engine = await until(() => source.start("native", scheme));
  onTestFinished(() => engine.close().then(() => source.close()));
  const own = newKeys();
  const taskOf = (input, fields) => {
    const inputs = typeof input === "string" ? [bytes(input)] : input;
    return { program, keys: own, inputs, urgency: Urgency.reply, ...fields };
  };
  return { source, engine, own, taskOf, run: (...args) => engine.run(taskOf(...args)) };
}

/** A server, and a worker of one lane that puts its inputs in brackets, by hand if told to hold. */
async function startRig(patienceMs) {
  await redis.flushall();
  const rig = { seen: [], holds: false };
  const run = (task) =>
    new Promise((resolve, reject) => {
      const name = text(task.inputs);
      const finish = () => resolve({ outputs: ["(", name, ")"].map(bytes), ms: 3 });
      rig.seen.push({ name, task, finish, reject });
      task.signal.addEventListener("abort", () => reject(task.signal.reason));
      if (!rig.holds) finish();
    });
  const engine = { name: "native", concurrency: 1, run, forget() {}, close() {} };
  const worker = await QueueWorker.start(valkey.url, log, () => engine);
  rig.names = () => rig.seen.map(({ name }) => name);
  rig.sees = (...names) => until(() => expect(rig.names()).toEqual(names));
  rig.release = () => {
    rig.holds = false;
    for (const { finish } of rig.seen) finish();
  };
  onTestFinished(() => {
    rig.release();
    return worker.close();
  });
  return Object.assign(rig, { worker }, await startEngine(patienceMs));
}

const waiting = (queue, count) =>
  until(async () => {
    const [key] = await redis.keys(`*:native-${queue}:wait`);
    expect(key ? await redis.llen(key) : 0).toBe(count);
  });

test("servers share a worker, which fetches equal keys and programs once", async () => {
  const [rig, other] = [await startRig(), await startEngine()];
  const [keys, copy] = [rig.own, structuredClone(program)];
  const first = await rig.run("a");
  const second = await other.run("b", { keys: structuredClone(keys), program: copy });
  expect([text(first.outputs), text(second.outputs), first.ms]).toEqual(["(a)", "(b)", 3]);
  const [a, b] = rig.seen.map(({ task }) => task);
  expect([a.keys === b.keys, a.program === b.program]).toEqual([true, true]);
  expect([text(a.keys.pieces), a.program]).toEqual([text(keys.pieces), program]);
});

test("kept outputs stay in Valkey, expire, are made again if lost, and go with their keys", async () => {
  const rig = await startRig();
  const { outputs } = await rig.run("mask", { keep: true });
  expect(text(outputs)).toBe("");
  const inputs = [outputs[1], bytes("+"), outputs[2]];
  expect(text((await rig.run(inputs)).outputs)).toBe("(mask+))");
  // The program, the keys and the mask.
  await until(async () => expect(await stored()).toHaveLength(3));
  for (const key of await stored()) expect(await redis.pttl(key)).toBeGreaterThan(0);

  await redis.del(await stored());
  expect(text((await rig.run(inputs)).outputs)).toBe("(mask+))");
  expect(rig.names()).toEqual(["mask", "mask+)", "mask", "mask+)"]);
  rig.engine.forget(rig.own);
  await until(async () => expect(await stored()).toHaveLength(1));
});

test("a light client passes a heavy one's backlog, even from another server", async () => {
  const [rig, other] = [await startRig(), await startEngine()];
  rig.holds = true;
  const heavy = [..."HHHHHH"].map((name) => rig.run(name));
  await rig.sees("H");
  await waiting("reply", 1);
  const light = other.run("l");
  await waiting("reply", 2);
  rig.release();
  await Promise.all([...heavy, light]);
  expect(rig.names().join("")).toBe("HHlHHHH");
});

test("urgent work passes masks made ahead, and so does one that comes to be awaited", async () => {
  const rig = await startRig();
  rig.holds = true;
  const masks = ["held", "queued"].map((name) => rig.taskOf(name, { urgency: Urgency.maskAhead }));
  const outcomes = [rig.engine.run(masks[0])];
  await rig.sees("held");
  outcomes.push(rig.engine.run(masks[1]), rig.run("reply"));
  await rig.sees("held", "reply");
  await waiting("maskAhead", 1);
  for (const mask of masks) rig.engine.hurry(Object.assign(mask, { urgency: Urgency.awaitedMask }));
  await rig.sees("held", "reply", "queued");
  await until(() => expect(rig.seen.map(({ task }) => task.urgency)).toEqual([1, 0, 1]));
  rig.release();
  const results = (await Promise.all(outcomes)).map(({ outputs }) => text(outputs));
  expect(results).toEqual(["(held)", "(queued)", "(reply)"]);
});

test("a client that leaves stops its running job, and takes back the rest", async () => {
  const [rig, leaving] = [await startRig(), new AbortController()];
  rig.holds = true;
  const outcomes = [..."xxxx"].map((name) => rig.run(name, { signal: leaving.signal }));
  await rig.sees("x");
  await waiting("reply", 1);
  leaving.abort(new Error("left"));
  const reasons = (await Promise.allSettled(outcomes)).map(({ reason }) => reason.message);
  expect(reasons).toEqual(Array(4).fill("left"));
  await until(() => expect(rig.seen.every(({ task }) => task.signal.aborted)).toBe(true));
  rig.holds = false;
  await rig.run("next");
  // The one that was waiting may have been taken as its turn came.
  expect(rig.names().join("")).toMatch(/^xx?next$/);
  await until(async () => expect(await stored()).toHaveLength(2));
});

test("an engine's failure is final, and a full Valkey says so", async () => {
  const rig = await startRig();
  rig.holds = true;
  const outcome = rig.run("bad");
  await rig.sees("bad");
  rig.seen[0].reject(new VeilcastError("engine-failed", "It died."));
  await expect(outcome).rejects.toMatchObject({ code: "engine-failed", message: "It died." });
  await redis.config("SET", "maxmemory", 1);
  try {
    await expect(rig.run("big")).rejects.toThrow(/queue failed: OOM/);
  } finally {
    await redis.config("SET", "maxmemory", 0);
  }
  expect(rig.names()).toEqual(["bad"]);
});

test("with no worker for its engine, a job is refused and a frame does not wait for ever", async () => {
  const rig = await startRig(0);
  const [offered] = await Promise.all([
    rig.source.offered(),
    expect(rig.source.start("openfhe", scheme)).rejects.toThrow(
      "The queue has no worker for the engine openfhe. It has workers for native.",
    ),
  ]);
  expect(offered).toEqual([{ name: "native", description: "1 worker on a queue" }]);
  await rig.worker.close();
  await expect(rig.run("late")).rejects.toMatchObject({ code: "busy" });
});

test.each(["http://:hush@a", "redis://:hush@", "redis://:hush%@a", "redis://:hush@a/b", "hush"])(
  "%s is refused without being quoted",
  (url) => expect(() => parseAddress(url)).toThrow(/^Give the queue as (?!.*hush)/),
);

test("an address gives its parts", () => {
  expect(parseAddress("rediss://me:a%40b@[::1]/2")).toEqual({
    host: "::1",
    port: 6379,
    username: "me",
    password: "a@b",
    db: 2,
    tls: {},
  });
});
