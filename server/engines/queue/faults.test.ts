import { once } from "node:events";
import { createRequire } from "node:module";
import { execaNode } from "execa";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { picture } from "../../../bench/pictures.ts";
import { startValkey } from "../../../scripts/tools/valkey.ts";
import { MAIN } from "../../cli/testing/command.ts";
import { createServer } from "../../index.ts";
import { connectForTest } from "../../testing/harness.ts";
import { parseAddress } from "./address.ts";

const PASSWORD = "not-for-the-log";
const LONG = { timeout: 120_000, interval: 50 };

async function startWorker(url) {
  const args = ["worker", "--queue", url, "--engine", "native", "--workers", "1"];
  const options = { reject: false, all: true, nodeOptions: [] };
  const worker = execaNode(MAIN, [...args, "--log-level", "debug"], options);
  onTestFinished(() => void worker.kill("SIGKILL"));
  await once(worker.stdout, "data");
  return { kill: (signal) => worker.kill(signal) && worker };
}

async function startServer(options) {
  const lines = [];
  const logStream = { write: (line) => lines.push(line) };
  const app = await createServer({ engine: "native", logLevel: "debug", logStream, ...options });
  onTestFinished(() => app.close());
  return { app, lines, readiness: async () => (await app.inject("/readyz")).statusCode };
}

/** Waits until a worker holds a mask's job. */
async function inMidJob(url) {
  const redis = new Redis(parseAddress(url));
  await expect.poll(() => redis.keys("*:native-awaitedMask:*:lock"), LONG).not.toEqual([]);
  redis.disconnect();
}

test("BullMQ is loaded only by a server with a queue", async () => {
  const isLoaded = () =>
    Object.keys(createRequire(import.meta.url).cache).some((path) => /bullmq/.test(path));
  await startServer();
  expect(isLoaded()).toBe(false);
  await expect(startServer({ queue: "nonsense" })).rejects.toThrow("Give the queue as");
  expect(isLoaded()).toBe(true);
});

test("frames come back whole after a worker is killed and Valkey loses everything", async () => {
  let valkey = await startValkey(PASSWORD);
  onTestFinished(() => valkey.stop());
  const { url, port } = valkey;
  const [doomed, { app, lines, readiness }] = await Promise.all([
    startWorker(url),
    startServer({ queue: url, prepareAhead: false }),
  ]);
  const job = { pipeline: "invert", width: 64, height: 48 };
  const veil = await connectForTest(await app.listen({ port: 0, host: "127.0.0.1" }), job);
  const frames = ["scene", "noise"].map((kind) => picture(kind, job.width, job.height));
  const results = Promise.all(frames.map((frame) => veil.process(frame)));

  await inMidJob(url);
  await doomed.kill("SIGKILL");
  const heir = await startWorker(url);
  const first = await results;

  const last = veil.process(frames[0]);
  await inMidJob(url);
  expect(await readiness()).toBe(200);
  await valkey.stop();
  await expect.poll(readiness, LONG).toBe(503);
  valkey = await startValkey(PASSWORD, port);
  expect([...first, await last].map(({ data }) => data)).toEqual(
    [...frames, frames[0]].map(({ data }) => data.map((level) => 255 - level)),
  );
  await expect.poll(readiness, LONG).toBe(200);

  const { exitCode, all } = await heir.kill("SIGTERM");
  expect(exitCode).toBe(0);
  for (const log of [all, lines.join()]) {
    expect(log).toContain("the queue is connected");
    expect(log).not.toContain(PASSWORD);
  }
}, 300_000);

test("a wrong password is reported but not logged, and the server is not ready", async () => {
  const valkey = await startValkey("another");
  onTestFinished(() => valkey.stop());
  const { lines, readiness } = await startServer({
    queue: valkey.url.replace("another", PASSWORD),
  });
  await expect.poll(() => lines.join(), LONG).toContain("WRONGPASS");
  expect(await readiness()).toBe(503);
  expect(lines.join()).not.toContain(PASSWORD);
});
