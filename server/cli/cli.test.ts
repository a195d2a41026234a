import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { listPipelines } from "../../web/sdk/index.ts";
import { MAIN, veilcast } from "./testing/command.ts";

const folder = mkdtempSync(join(tmpdir(), "veilcast-command-"));
afterAll(() => rmSync(folder, { recursive: true }));
const at = (name) => join(folder, name);

// With this cache OpenFHE is not installed, and any attempt to install it leaves a trace.
const options = { cwd: folder, env: { XDG_CACHE_HOME: at("cache") } };
const MINE = ["--pipelines", "mine.ts"];

writeFileSync(
  at("mine.ts"),
  `import { pipeline } from "veilcast/server";
interface Unused {
  line: 3;
}
export const flip = pipeline("flip", (frame) => frame.times(-1).plus(255));
export const power = pipeline("power", (frame) => frame.squared().over(255));
export const hard = pipeline("hard", (frame) =>
  frame
    .plus(1)
    .map((level) => (level > 128 ? 255 : 0)),
);`,
);
writeFileSync(at("in.json"), '{"width":2,"height":1,"frames":[[0,1],[2,3]]}');

test("explain gives the figures, and why a pipeline is not live", async () => {
  const shape = ["--size", "16x8", "--channels", "3", "--batch", "50", "--json"];
  const { stdout } = await veilcast(["explain", "power", ...MINE, ...shape], options);
  const account = JSON.parse(stdout);
  expect(account).toMatchObject({
    lane: "boot",
    whyNotLive: expect.stringContaining('"squared" at mine.ts:6'),
    depth: 1,
    ciphertexts: 1,
    result: { form: "bytes", width: 16, height: 8, channels: 3 },
  });
  expect(account.batch).toBeGreaterThan(45);
  expect(account.fill.pixels).toBe((account.batch * 16 * 8 * 3) / 2 ** 15);
  expect(existsSync(at("cache"))).toBe(false);
});

test("explain says when the boot lane was only asked for", async () => {
  const { stdout } = await veilcast(["explain", "blur", "--lane", "boot"], options);
  expect(stdout).toMatch(/Lane +boot: --lane asks for it/);
});

test.each([
  ["explain", "hard"],
  ["run", "hard", "in.json", "never.json"],
])("%s refuses in one line, at the step's own line", async (...args) => {
  expect(await veilcast([...args, ...MINE], options)).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^error: .*"map" at mine.ts:10 .*not smooth.*$/),
  });
});

test("a linear pipeline runs with no keys and no Python", async () => {
  const args = ["run", "flip", "in.json", "out.json", ...MINE, "--json"];
  const { stdout, stderr } = await veilcast(args, options);
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toMatchObject({ lane: "live", keyBytes: 0, frames: 2, pixels: 4 });
  expect(JSON.parse(readFileSync(at("out.json"), "utf8")).frames.join()).toBe("255,254,253,252");
  expect(existsSync(at("cache"))).toBe(false);
});

test("serve offers a file's pipelines and the page, before any Python", async () => {
  const server = execa(process.execPath, [MAIN, "serve", "--port", "0", ...MINE], options);
  onTestFinished(async () => {
    server.kill();
    await server;
  });
  const { value } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  const [url] = value.match(/http:\S+/);
  expect((await fetch(url)).status).toBe(200);
  expect((await listPipelines(url)).map(({ name }) => name)).toEqual(
    expect.arrayContaining(["blur", "flip"]),
  );
  expect(existsSync(at("cache"))).toBe(false);
});
