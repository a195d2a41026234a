import { cp, mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { runIfStale } from "./step.ts";

let root: string;

const write = (path: string, text: string) => writeFile(join(root, path), text);
const copy = () => cp(join(root, "src"), join(root, "out"), { recursive: true });

/** Runs a step from src/ to out/, and says whether it had work to do. */
async function build(work: () => Promise<void> = copy): Promise<boolean> {
  const run = vi.fn(work);
  await runIfStale(root, "copy", { label: "a copy", inputs: ["src"], outputs: ["out"], run });
  return run.mock.calls.length > 0;
}

beforeEach(async () => {
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  root = await mkdtemp(join(tmpdir(), "veilcast-"));
  await mkdir(join(root, "src"));
  await write("src/a.ts", "a");
  await write("src/b.ts", "b");
  await build();
});

afterEach(async () => {
  vi.restoreAllMocks();
  await rm(root, { recursive: true });
});

test("a step is skipped until the contents of an input change", async () => {
  await write("src/a.ts", "a");
  expect(await build()).toBe(false);
  await write("src/a.ts", "A");
  expect(await build()).toBe(true);
  expect(await build()).toBe(false);
});

test("tests, and Python's byte code among the outputs, cause no rebuild", async () => {
  await write("src/a.test.ts", "");
  await mkdir(join(root, "out/__pycache__"));
  await write("out/__pycache__/a.pyc", "");
  expect(await build()).toBe(false);
});

test("a deleted source leaves no output behind", async () => {
  await rm(join(root, "src/b.ts"));
  await build();
  expect(await readdir(join(root, "out"))).toEqual(["a.ts"]);
});

test("a deleted output is built again", async () => {
  await rm(join(root, "out/b.ts"));
  expect(await build()).toBe(true);
});

test("a step that fails after writing all its outputs does not count as done", async () => {
  await rm(join(root, "out"), { recursive: true });
  const fail = async () => {
    await copy();
    throw new Error("type error");
  };
  await expect(build(fail)).rejects.toThrow("type error");
  expect(await build()).toBe(true);
});

test("a source edited during a build is built next time", async () => {
  await write("src/a.ts", "before");
  await build(async () => {
    await copy();
    await write("src/a.ts", "during");
  });
  expect(await build()).toBe(true);
});

test("of two builds at once, only one does the work", async () => {
  await write("src/a.ts", "A");
  expect((await Promise.all([build(), build()])).sort()).toEqual([false, true]);
});
