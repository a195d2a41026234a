import { mkdtemp, readdir, readFile, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { cacheFolder } from "./cache.ts";
import { installOnce } from "./install-once.ts";

const SLOW_INSTALL = fileURLToPath(new URL("testing/slow-install.ts", import.meta.url));
const tool = { name: "tool", label: "a tool", pins: ["1"] };

let scratch: string;

beforeEach(async () => {
  scratch = await mkdtemp(join(tmpdir(), "veilcast-"));
  vi.stubEnv("XDG_CACHE_HOME", scratch);
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  await writeFile(join(scratch, "attempts"), "");
});

afterEach(async () => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  await rm(scratch, { recursive: true });
});

function startInstall() {
  const args = ["--import", "tsx", SLOW_INSTALL, join(scratch, "attempts")];
  const child = execa(process.execPath, args, { reject: false });
  onTestFinished(() => void child.kill());
  return child;
}

const attempts = () => readFile(join(scratch, "attempts"), "utf8");
const untilInstalling = () => expect.poll(attempts, { timeout: 20_000 }).not.toBe("");

test("a tool is installed, and announced, only once", async () => {
  const install = vi.fn(async () => {});
  const folder = await installOnce({ ...tool, install });
  expect(await installOnce({ ...tool, install })).toBe(folder);
  expect(install.mock.calls).toEqual([[folder]]);
  expect(process.stderr.write).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("a tool"));
});

test("other pins get a folder of their own", async () => {
  const install = vi.fn(async () => {});
  const first = await installOnce({ ...tool, install });
  const second = await installOnce({ ...tool, pins: ["2"], install });
  expect(second).not.toBe(first);
  expect(install).toHaveBeenCalledTimes(2);
});

test("a failed install is tried again from an empty folder", async () => {
  const fail = async (folder: string) => {
    await writeFile(join(folder, "half"), "");
    throw new Error("no network");
  };
  await expect(installOnce({ ...tool, install: fail })).rejects.toThrow(
    "Could not install a tool: no network",
  );
  const install = vi.fn((folder: string) => readdir(folder));
  await installOnce({ ...tool, install });
  expect(install).toHaveResolvedWith([]);
});

test("a killed install leaves neither its files nor its lock in the way", async () => {
  const killed = startInstall();
  await untilInstalling();
  killed.kill("SIGKILL");
  await killed;
  // Ages the abandoned lock, in place of waiting for it to go stale.
  const [lock] = (await readdir(cacheFolder())).filter((name) => name.endsWith(".lock"));
  await utimes(join(cacheFolder(), lock), 0, 0);

  const install = vi.fn((folder: string) => readdir(folder));
  await installOnce({ ...tool, install });
  expect(install).toHaveResolvedWith([]);
});

test("a second process waits for the first, and uses its install", async () => {
  const first = startInstall();
  await untilInstalling();
  const second = startInstall();
  for await (const line of second.iterable({ from: "stderr" })) {
    if (line.includes("waiting for another command")) first.stdin.end();
  }
  const [{ stdout: folder }, { stdout: again }] = await Promise.all([first, second]);
  expect(again).toBe(folder);
  expect(await attempts()).toBe(`${first.pid}\n`);
  expect((await readdir(folder)).sort()).toEqual([".installed", `from-${first.pid}`]);
});
