import { expect, onTestFinished, test, vi } from "vitest";
import { picture } from "../../bench/pictures.ts";
import { publish, SecretKey, watch } from "../../web/sdk/index.ts";
import { createServer } from "../index.ts";
import { connectForTest, startServer } from "../testing/harness.ts";

const MIB = 2 ** 20;
const job = { pipeline: "background", lane: "live" };

async function serverWith(limits, options) {
  const server = await startServer({ limits, ...options });
  onTestFinished(() => server.app.close());
  return server;
}

test("memory for history is promised at the job, refused past the limit, and given back", async () => {
  const { app, url } = await serverWith({ heldBytes: 5 * MIB });
  const first = await connectForTest(url, job);
  await expect(connectForTest(url, job)).rejects.toMatchObject({ code: "busy" });
  await expect(first.configure({ ...job, width: 640, height: 480 })).rejects.toMatchObject({
    code: "too-large",
    message: expect.stringMatching(/limit is 5 MiB/),
  });
  const frame = picture("noise", 8, 8);
  expect((await first.process(frame)).data).toHaveLength(64);
  await first.configure({ ...job, width: 9, height: 9 });
  await first.close();
  await vi.waitFor(async () =>
    expect((await app.inject("/metrics")).body).toMatch(/held_bytes 0\n/),
  );
});

test("a camera whose frames would pass that limit is refused before it sends one", async () => {
  const { url } = await serverWith({ heldBytes: 5 * MIB });
  const viewer = await watch(url, {
    stream: "s",
    pipeline: "blur",
    key: await SecretKey.generate(),
  });
  onTestFinished(() => viewer.close());
  await expect(publish(viewer.link, { width: 640, height: 480 })).rejects.toMatchObject({
    code: "too-large",
  });
});

test("masks made ahead stay within their limit, over all connections", async () => {
  const { url } = await serverWith({ bankBytes: 15 * MIB }, { prepareAhead: true });
  const key = await SecretKey.generate();
  for (const capacity of [2, 0]) {
    const onBank = vi.fn();
    await connectForTest(url, { key, onBank });
    await vi.waitFor(() => expect(onBank).toHaveBeenCalledWith({ ready: 0, capacity }));
  }
});

test("a full server is alive and not ready", async () => {
  const { app, url } = await serverWith({ connections: 1 });
  const statuses = () =>
    Promise.all(["/healthz", "/readyz"].map(async (path) => (await app.inject(path)).statusCode));
  expect(await statuses()).toEqual([200, 200]);
  await connectForTest(url, job);
  expect(await statuses()).toEqual([200, 503]);
});

test.each([{ conections: 5 }, { idleMs: -1 }])("the limits %j are refused", async (limits) => {
  await expect(createServer({ limits })).rejects.toThrow(/must be one of connections/);
});
