import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagesAreCurrent } from "./packages.js";

const a = { "node_modules/a": { version: "1.0.0" } };
const locked = { "": {}, ...a, "node_modules/a-darwin": { version: "1.0.0", optional: true } };

test.each([
  ["all but another platform's package", a, true],
  ["no record of a finished install", undefined, false],
  ["a package missing", {}, false],
  ["another version", { "node_modules/a": { version: "0.9.0" } }, false],
  ["a package that the lock file dropped", { ...a, "node_modules/b": { version: "1.0.0" } }, false],
])("node_modules with %s", async (_, installed, current) => {
  const root = await mkdtemp(join(tmpdir(), "veilcast-"));
  onTestFinished(() => rm(root, { recursive: true }));
  const write = (path: string, packages: object) =>
    writeFile(join(root, path), JSON.stringify({ packages }));
  await mkdir(join(root, "node_modules"));
  await write("package-lock.json", locked);
  if (installed) await write("node_modules/.package-lock.json", installed);
  expect(packagesAreCurrent(root)).toBe(current);
});
