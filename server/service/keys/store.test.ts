import * as fs from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as tick } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { picture } from "../../../bench/pictures.ts";
import { SecretKey } from "../../../web/sdk/index.ts";
import { loadScheme } from "../../scheme.ts";
import { connectForTest, startServer } from "../../testing/harness.ts";
import { useKnownKey } from "../../testing/known-key.ts";
import { LIMITS } from "../limits.ts";
import { sha256 } from "./shelf.ts";
import { KeyStore } from "./store.ts";

vi.mock("node:fs/promises", { spy: true });
useKnownKey();
const [scheme, key] = [await loadScheme(), await SecretKey.generate()];
const { pieces, byteLength } = await key.evaluationKeys();

async function newFolder() {
  const folder = await fs.mkdtemp(join(tmpdir(), "veilcast-keys-"));
  onTestFinished(() => fs.rm(folder, { recursive: true }));
  return folder;
}

async function newStore(limits) {
  const [folder, log] = [await newFolder(), { warn: vi.fn(), error: vi.fn() }];
  const store = new KeyStore(folder, { ...LIMITS, ...limits }, log);
  /** A connection that sends pieces until it has `upTo`. */
  async function visit(claim, upTo = 0, keep = true) {
    const ending = new AbortController();
    const lease = await store.lease(scheme, { claim, keep }, ending.signal);
    const found = lease.count;
    while (lease.count < upTo) await lease.add(pieces[lease.count]);
    return { lease, found, leave: (code = "closed") => tick(ending.abort({ code })) };
  }
  async function found(claim, keep) {
    const { found, leave } = await visit(claim, 0, keep);
    await leave();
    return found;
  }
  return { folder, log, store, visit, found };
}

test("a second visit sends no keys, even after a restart, and a damaged piece is sent again", async () => {
  const [keyFolder, frame, log] = [await newFolder(), picture("scene", 8, 8), []];
  async function keyBytesOfVisit(key) {
    const logStream = { write: (line) => log.push(JSON.parse(line)) };
    const { app, url } = await startServer({ keyFolder, logLevel: "warn", logStream });
    const veil = await connectForTest(url, { key });
    expect((await veil.process(frame)).data).toEqual(frame.data);
    await veil.close();
    await app.close();
    return veil.info.keyBytes;
  }
  expect(await keyBytesOfVisit(key)).toBe(byteLength);
  expect(await keyBytesOfVisit(await SecretKey.fromBytes(key.toBytes()))).toBe(0);

  const set = join(keyFolder, ...(await fs.readdir(keyFolder)));
  const files = (await fs.readdir(set)).sort();
  expect(files.map((name) => name.slice(5))).toEqual(pieces.map(sha256));
  await fs.writeFile(join(set, files[378]), pieces[378].with(999, pieces[378][999] ^ 1));
  expect(await keyBytesOfVisit(key)).toBe(pieces[378].length + pieces[379].length);
  expect(log).toMatchObject([
    { file: join(set, files[378]), msg: expect.stringMatching(/damaged/) },
  ]);
});

test("another claim neither finds nor replaces a set, and its own pieces cannot change", async () => {
  const { visit, found } = await newStore();
  const [one, tab] = [await visit("a"), await visit("a")];
  await one.lease.add(pieces[0]);
  const changed = pieces[0].slice().fill(0, 41);
  expect(() => tab.lease.add(changed)).toThrow(/differs from the one already held/);
  const stranger = await visit("b");
  await stranger.lease.add(changed);
  expect([stranger.found, await found("a")]).toEqual([0, 1]);
  await expect((await visit("a")).lease.add(pieces[1])).resolves.toBeUndefined();
});

test("the least recently used set makes room, and one in use never does", async () => {
  const storedKeyBytes = 2 * Buffer.concat(pieces.slice(0, 32)).length;
  const { folder, visit, found, log } = await newStore({ storedKeyBytes });
  async function age() {
    for (const set of await fs.readdir(folder)) {
      const then = new Date((await fs.stat(join(folder, set))).mtimeMs - 10_000);
      await fs.utimes(join(folder, set), then, then);
    }
  }
  const oldest = await visit("a", 1);
  for (const claim of ["b", "c"]) {
    await age();
    await (await visit(claim, 2)).leave();
  }
  await oldest.leave();
  // A claim with no pieces takes no room.
  expect([await found("b"), await found("c")]).toEqual([0, 2]);
  await age();
  expect(await found("a")).toBe(1);
  await visit("d", 3);
  expect([await found("c"), (await visit("a")).found]).toEqual([0, 1]);

  expect((await visit("e", 3)).lease.count).toBe(3);
  expect(await fs.readdir(folder)).toHaveLength(2);
  expect(log.error.mock.calls[0][0].reason).toMatch(/all its keys are in use/);
});

test("a key for one visit never reaches the disk, and waits only for a lost connection", async () => {
  const { folder, visit, found } = await newStore();
  await (await visit("a", 2, false)).leave("connection-lost");
  expect([await found("a", false), await found("a", false), await fs.readdir(folder)]).toEqual([
    2,
    0,
    [],
  ]);
});

test("a full disk is logged, and harms neither the upload nor the other sets", async () => {
  const { folder, visit, found, log } = await newStore();
  await (await visit("a", 2)).leave();
  const { lease } = await visit("b", 2);
  vi.mocked(fs.writeFile).mockRejectedValueOnce(new Error("ENOSPC: no space left on device"));
  for (const piece of pieces.slice(2)) await lease.add(piece);
  expect(lease.keys.pieces).toHaveLength(380);
  expect(log.error.mock.calls).toEqual([
    [{ reason: expect.stringMatching(/no space/) }, expect.any(String)],
  ]);
  expect([await found("a"), (await fs.readdir(folder)).length]).toEqual([2, 1]);
});

test("past the limit of keys in memory the refusal comes before any piece", async () => {
  const { visit, store } = await newStore({ keyBytes: byteLength });
  const first = await visit("a");
  await expect(visit("b")).rejects.toMatchObject({
    code: "busy",
    message: expect.stringMatching(/evaluation keys/),
  });
  await first.leave();
  expect(store.memory.used).toBe(0);
});
