import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import sharp from "sharp";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { openSink } from "./media/index.ts";
import { processFile } from "./process-file.ts";
import { formatLike } from "./testing/results.ts";

let folder: string;
const at = (name) => join(folder, name);
const mono = (...frames) =>
  Buffer.concat([
    Buffer.from("YUV4MPEG2 W2 H1 Cmono\n"),
    ...frames.flatMap((samples) => [Buffer.from("FRAME\n"), Buffer.from(samples)]),
  ]);
const clip = mono([0, 1], [2, 3], [4, 5]);
const invertedClip = mono([255, 254], [253, 252], [251, 250]);

beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), "veilcast-run-"));
  fs.writeFileSync(at("clip.y4m"), clip);
});
afterEach(() => fs.rmSync(folder, { recursive: true }));

/** Inverts frames, reading one ahead of its results as the SDK does. */
function invertingVeil(beforeResult = () => {}) {
  const costs = { bytesUp: 3, bytesDown: 7, encryptMs: 1, decryptMs: 2, prepareMs: 4, finishMs: 5 };
  return {
    info: {
      pipeline: "invert",
      lane: "boot",
      engine: "openfhe",
      backend: "wasm",
      batch: 1,
      keyBytes: 99,
    },
    close: vi.fn(async () => {}),
    async *stream(frames) {
      const results = [];
      for await (const [frame] of frames) {
        const stats = { ...costs, pixels: frame.data.length, ciphertexts: 1 };
        results.push({ ...frame, data: Uint8Array.from(frame.data, (x) => 255 - x), stats });
        if (results.length < 2) continue;
        yield results.shift();
        beforeResult();
      }
      yield* results;
    },
  };
}

const run = (input, output, overrides = {}) =>
  processFile({
    inputs: [at(input)],
    outline: async (shape) => ({ inputs: 1, result: formatLike(shape) }),
    output: at(output),
    connect: async () => invertingVeil(),
    progressStream: new PassThrough(),
    signal: new AbortController().signal,
    ...overrides,
  });

test("processes every frame and totals their costs", async () => {
  const veil = invertingVeil();
  const connect = vi.fn(async () => veil);
  expect(await run("clip.y4m", "out.y4m", { connect })).toEqual({
    lane: "boot",
    engine: "openfhe",
    backend: "wasm",
    frames: 3,
    pixels: 6,
    bytesUp: 9,
    bytesDown: 21,
    keyBytes: 99,
    encryptMs: 3,
    decryptMs: 6,
    prepareMs: 12,
    finishMs: 15,
  });
  expect(fs.readFileSync(at("out.y4m"))).toEqual(invertedClip);
  expect(connect.mock.calls).toMatchObject([[{ width: 2, height: 1, channels: 1, batch: 3 }]]);
  expect(veil.close).toHaveBeenCalled();
});

test("closes the connection before it compresses an image", async () => {
  fs.writeFileSync(at("one.y4m"), mono([9, 9]));
  const sizes = [];
  const veil = invertingVeil();
  veil.close.mockImplementation(async () => {
    const written = fs.readdirSync(folder).filter((name) => !name.endsWith(".y4m"));
    sizes.push(written.map((name) => fs.statSync(at(name)).size));
  });
  await run("one.y4m", "out.png", { connect: async () => veil });
  expect(sizes[0]).toEqual([0]);
});

test("the output may be the input, through a link, and keeps its permissions", async () => {
  fs.chmodSync(at("clip.y4m"), 0o600);
  fs.symlinkSync("clip.y4m", at("link.y4m"));
  await run("clip.y4m", "link.y4m");
  expect(fs.readFileSync(at("clip.y4m"))).toEqual(invertedClip);
  expect(fs.statSync(at("clip.y4m")).mode & 0o777).toBe(0o600);
  expect(fs.readdirSync(folder)).toEqual(["clip.y4m", "link.y4m"]);
});

test("an image goes to Y4M and back", async () => {
  const create = { width: 3, height: 1, channels: 3, background: "#c86432" };
  await sharp({ create }).toFile(at("in.png"));
  await run("in.png", "still.y4m");
  await run("still.y4m", "out.png");
  const pixels = await sharp(at("out.png")).raw().toBuffer();
  expect(pixels).toHaveLength(9);
  for (const [i, value] of pixels.entries()) {
    expect(Math.abs(value - [0xc8, 0x64, 0x32][i % 3])).toBeLessThanOrEqual(2);
  }
});

test.each([
  ["missing.png", "out.png", /cannot read .*missing.png: no such file or directory$/],
  ["notes.png", "out.png", /cannot read .*is not an image/],
  ["folder.y4m", "out.y4m", /cannot read .*not a regular file/],
  ["clip.y4m", "out.doc", /cannot write .*unknown extension ".doc"/],
  ["clip.y4m", "out", /cannot write .*no extension/],
  ["clip.y4m", "out.png", /cannot write .*one frame and the input has 3/],
  ["clip.y4m", "missing/out.y4m", /cannot write .*out.y4m: no such file or directory$/],
  ["clip.y4m", "folder.y4m", /cannot write .*not a regular file/],
  ["clip.y4m", "new.y4m/", /cannot write .*names a folder/],
])("%s to %s fails before connecting", async (input, output, message) => {
  fs.writeFileSync(at("notes.png"), "text");
  fs.mkdirSync(at("folder.y4m"));
  const connect = vi.fn();
  await expect(run(input, output, { connect })).rejects.toThrow(message);
  expect(connect).not.toHaveBeenCalled();
  expect(fs.readdirSync(folder)).toHaveLength(3);
});

const lose = () => {
  throw new Error("server lost");
};

test.each([
  ["a failed connection", "server lost", async () => lose()],
  ["a failure in mid-stream", "server lost", async () => invertingVeil(lose)],
  ["an interruption", "aborted", async (abort) => invertingVeil(abort)],
  ["a short stream", "0 frames came back", async () => ({ ...invertingVeil(), stream: () => [] })],
])("%s leaves the old output and nothing else", async (_, message, connect) => {
  fs.writeFileSync(at("out.y4m"), "precious");
  const controller = new AbortController();
  const overrides = { signal: controller.signal, connect: () => connect(() => controller.abort()) };
  await expect(run("clip.y4m", "out.y4m", overrides)).rejects.toThrow(message);
  expect(fs.readFileSync(at("out.y4m"), "utf8")).toBe("precious");
  expect(fs.readdirSync(folder)).toEqual(["clip.y4m", "out.y4m"]);
});

test("an output of unknown length refuses a second frame in an image, and no frames at all", async () => {
  const frame = { width: 1, height: 1, channels: 1, data: Uint8Array.of(0) };
  const sink = await openSink(at("out.png"));
  await sink.expect(formatLike(frame));
  await expect(sink.commit()).rejects.toThrow("no frame came");
  await sink.write(frame);
  await expect(sink.write(frame)).rejects.toThrow("an image holds one frame");
  await sink.close();
  expect(fs.readdirSync(folder)).toEqual(["clip.y4m"]);
});

test("frames are written as they come", async () => {
  const sizes = [];
  const measure = () => {
    const temporary = fs.readdirSync(folder).find((name) => name.endsWith(".tmp"));
    sizes.push(fs.statSync(at(temporary)).size);
  };
  await run("clip.y4m", "out.y4m", { connect: async () => invertingVeil(measure) });
  expect(sizes).toEqual([clip.length - 16, clip.length - 8]);
});

test.each([true, false])("progress is drawn only on a terminal (%s)", async (isTTY) => {
  const progressStream = Object.assign(new PassThrough({ encoding: "utf8" }), { isTTY });
  async function connect({ onProgress }) {
    onProgress({ stage: "upload", done: 30e6, total: 120e6 });
    await new Promise((resolve) => setTimeout(resolve, 150));
    return invertingVeil();
  }
  await run("clip.y4m", "out.y4m", { progressStream, connect });
  const drawn = /Sending keys.* 25% {2}30.0 MB of 120.0 MB.*Writing.* 100% {2}3 of 3/;
  expect(progressStream.read() ?? "").toMatch(isTTY ? drawn : /^$/);
});
