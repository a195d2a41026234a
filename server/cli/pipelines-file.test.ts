import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { loadPipelines } from "./pipelines-file.ts";

const IMPORT = 'import { pipeline } from "veilcast/server";';
const made = (name) => `pipeline("${name}", (frame) => frame)`;

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "veilcast pipelines-"));
});
afterEach(() => rmSync(folder, { recursive: true }));

function write(name, ...lines) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), lines.join("\n"));
  return join(folder, name);
}

const namesIn = async (path) => (await loadPipelines(path)).map(({ name }) => name).sort();

test.each(["ts", "mts", "js", "mjs"])("a .%s file gives every pipeline once", async (type) => {
  write("more.ts", IMPORT, `export const far: object = ${made("far")};`);
  const path = write(
    `mine.${type}`,
    IMPORT,
    'export * from "./more.ts";',
    `export const named = await ${made("named")};`,
    `export const list = [named, [${made("listed")}]];`,
    "export const KERNEL = [[1, 2]], nothing = null;",
    `export default ${made("default")};`,
  );
  expect(await namesIn(path)).toEqual(["default", "far", "listed", "named"]);
});

test("a CommonJS file can be a pipeline", async () => {
  const path = write("mine.cjs", `module.exports = require("veilcast/server").${made("old")};`);
  const [pipeline] = await loadPipelines(path);
  expect(pipeline.graph({ width: 1, height: 1, channels: 1 }).results).toHaveLength(1);
});

test("a Veilcast installed beside the file is passed over, and nothing is written", async () => {
  write("node_modules/veilcast/package.json", '{"type":"module","exports":{"./server":"./s.js"}}');
  write("node_modules/veilcast/s.js", "export const pipeline = () => new (class Pipeline {})();");
  const path = write("mine.mjs", IMPORT, `export default ${made("mine")};`);
  const before = readdirSync(folder, { recursive: true });
  expect(await namesIn(path)).toEqual(["mine"]);
  expect(readdirSync(folder, { recursive: true })).toEqual(before);

  const indirect = write("all.ts", 'export * from "./other.mjs";');
  write("other.mjs", IMPORT, `export const other = ${made("other")};`);
  await expect(loadPipelines(indirect)).rejects.toThrow("another copy of Veilcast");
});

test.each([
  [/Unexpected token \(bad.ts:3\)$/, "", "export const = 1;"],
  [/needs a name.* \(bad.ts:3\)$/, "", `export default ${made("")};`],
  [/Cannot find module 'nonesuch' \(bad.ts:2\)$/, 'import "nonesuch";'],
  [/open 'weights.json' \(bad.ts:3\)$/, 'import fs from "fs";', 'fs.readFileSync("weights.json");'],
  [/it threw 7$/, "throw 7;"],
  [/it exports no pipeline/, `${made("hidden")};`],
  [/two pipelines named "twin"$/, `export default [${made("twin")}, ${made("twin")}];`],
])("a bad file is one line: %s", async (message, ...lines) => {
  const loading = loadPipelines(write("bad.ts", IMPORT, ...lines));
  await expect(loading).rejects.toThrow(/^cannot load .*bad\.ts: .+$/);
  await expect(loading).rejects.toThrow(message);
});

test("a missing file is named", async () => {
  await expect(loadPipelines(join(folder, "gone.ts"))).rejects.toThrow(/gone.ts: no such file/);
});
