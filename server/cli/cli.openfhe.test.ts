import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { MAIN } from "./testing/command.ts";

const SLOW = { timeout: 300_000 };

const folder = mkdtempSync(join(tmpdir(), "veilcast-command-"));
const at = (name) => join(folder, name);
const children = [];

const samples = (length) =>
  Buffer.from(Array.from({ length }, (_, i) => (i * 85 + (i >> 2)) % 256));
const clip = Buffer.concat([
  Buffer.from("YUV4MPEG2 W5 H3 F30000:1001 Ip A1:1 C420mpeg2\nFRAME\n"),
  samples(27),
  Buffer.from("FRAME\n"),
  samples(27).reverse(),
]);

beforeAll(() => writeFileSync(at("clip.y4m"), clip));
afterAll(() => {
  for (const child of children) child.kill();
  rmSync(folder, { recursive: true });
});

/** Starts the built command, with a mark in its environment by which its workers can be found. */
function start(...args) {
  const mark = randomUUID();
  const env = { ...process.env, VEILCAST_TEST_MARK: mark };
  const child = spawn(process.execPath, [MAIN, ...args], { cwd: folder, env });
  children.push(child);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const result = once(child, "close").then(([code]) => ({ code, ...output }));
  return { child, output, result, workers: () => markedProcesses(mark, child.pid) };
}

async function markedProcesses(mark, parent) {
  const marked = [];
  for (const pid of readdirSync("/proc").map(Number).filter(Boolean)) {
    // Other users' processes, and those that have just ended, cannot be read.
    const environment = await readFile(`/proc/${pid}/environ`, "latin1").catch(() => "");
    if (pid !== parent && environment.includes(mark)) marked.push(pid);
  }
  return marked;
}

describe("with an embedded server", SLOW, () => {
  test("a colour image is inverted, and the workers end with the run", async () => {
    const pixels = samples(9 * 7 * 3);
    await sharp(pixels, { raw: { width: 9, height: 7, channels: 3 } }).toFile(at("in.png"));
    const command = start("run", "invert", "in.png", "out.png", "--lane", "boot", "--json");
    await expect.poll(command.workers, { timeout: 60_000, interval: 250 }).not.toEqual([]);

    const { code, stdout, stderr } = await command.result;
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(await command.workers()).toEqual([]);

    const { lane, engine, backend, frames, ...costs } = JSON.parse(stdout);
    expect([lane, engine, backend, frames]).toEqual(["boot", "openfhe", "wasm", 1]);
    expect(Object.keys(costs).sort().join(" ")).toBe(
      "bytesDown bytesUp decryptMs encryptMs finishMs keyBytes pixels prepareMs",
    );
    for (const value of Object.values(costs)) expect(value).toBeGreaterThan(0);
    expect(costs.pixels).toBe(pixels.length);
    expect(costs.bytesUp).toBeLessThan(costs.keyBytes / 100);

    const inverted = await sharp(at("out.png")).raw().toBuffer();
    const errors = Array.from(pixels, (value, i) => Math.abs(255 - value - inverted[i]));
    expect(inverted).toHaveLength(pixels.length);
    expect(Math.max(...errors)).toBeLessThanOrEqual(1);
  });

  test("an unknown pipeline is one line that lists the known ones", async () => {
    const command = start("run", "nonesuch", "clip.y4m", "never.y4m", "--json");
    expect(await command.result).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/^error: There is no pipeline "nonesuch".*identity.*\n$/),
    });
    expect(existsSync(at("never.y4m"))).toBe(false);
    expect(await command.workers()).toEqual([]);
  });

  test("an interrupted run keeps the old output, and leaves no file or worker", async () => {
    writeFileSync(at("kept.y4m"), "precious");
    const before = readdirSync(folder);
    const command = start("run", "identity", "clip.y4m", "kept.y4m", "--lane", "boot");
    await expect.poll(command.workers, { timeout: 60_000, interval: 250 }).not.toEqual([]);
    command.child.kill("SIGINT");
    expect(await command.result).toMatchObject({
      code: 130,
      stderr: "error: interrupted by SIGINT\n",
    });
    expect(readFileSync(at("kept.y4m"), "utf8")).toBe("precious");
    expect(readdirSync(folder)).toEqual(before);
    expect(await command.workers()).toEqual([]);
  });
});

test("serve takes a video from run, holds its port, and stops on SIGTERM", SLOW, async () => {
  const server = start("serve", "--port", "0", "--workers", "1");
  const address = /http:\/\/127\.0\.0\.1:(\d+)/;
  await expect.poll(() => server.output.stdout, { timeout: 60_000 }).toMatch(address);
  const [url, port] = server.output.stdout.match(address);

  const args = ["identity", "clip.y4m", "out.y4m", "--server", url, "--lane", "boot", "--json"];
  const { code, stdout, stderr } = await start("run", ...args, "--engine", "native").result;
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(JSON.parse(stdout)).toMatchObject({ engine: "native", frames: 2, pixels: 2 * 5 * 3 * 3 });
  expect(server.output.stdout).toMatch(/^A faster engine than openfhe runs here: --engine \w+ /m);
  expect(readFileSync(at("out.y4m"))).toEqual(clip);

  const rival = start("serve", "--port", port, "--workers", "1");
  expect(await rival.result).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`error: port ${port} is already in use`),
  });
  expect(await rival.workers()).toEqual([]);

  server.child.kill("SIGTERM");
  expect((await server.result).code).toBe(0);
  expect(await server.workers()).toEqual([]);
});
