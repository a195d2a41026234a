import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { pipeline } from "../index.ts";
import { startServer } from "../testing/harness.ts";
import { useKnownKey } from "../testing/known-key.ts";
import { run } from "./run.ts";

const folder = mkdtempSync(join(tmpdir(), "veilcast-run-"));
const at = (name) => join(folder, name);

const pipelines = [
  pipeline("difference", (a, b) => a.minus(b), { tolerance: 0.1 }),
  pipeline("half", (frame) => frame.over(2), { range: [-1, 1], tolerance: 0.001 }),
  pipeline("corner", (frame) => frame.crop({ x: 2, y: 1, width: 2, height: 1 })),
  pipeline("shrink", (frame) => frame.pool(2)),
  pipeline("pair", (frame) => frame.stack(frame.times(-1).plus(255))),
  pipeline("average", (frame) => frame.mean()),
  pipeline("bright", (frame) => frame.threshold(100).times(200)),
];

let server: Awaited<ReturnType<typeof startServer>>;
let keysDrawn: ReturnType<typeof useKnownKey>;
beforeAll(async () => {
  keysDrawn = useKnownKey();
  server = await startServer({ pipelines });
  const pixels = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((n) => [30 * n, 30 * n, 30 * n, 10 * n]);
  const raw = { width: 4, height: 2, channels: 4 } as const;
  await sharp(Uint8Array.from(pixels), { raw }).toFile(at("clear.png"));
  writeFrames("two.json", [10, 200], [30, 40]);
  writeFrames("one.json", [10, 200]);
  writeFrames("wide.json", [1, 2, 3], [4, 5, 6]);
});
afterAll(async () => {
  await server.app.close();
  rmSync(folder, { recursive: true });
});

function writeFrames(name, ...frames) {
  writeFileSync(at(name), JSON.stringify({ width: frames[0].length, height: 1, frames }));
}

const readJson = (name) => JSON.parse(readFileSync(at(name), "utf8"));
const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

/** `files` is the input, any further inputs, and the output. */
function runOn(name, files, options = {}) {
  const [input, ...others] = files.map(at);
  const paths = { input, with: others.slice(0, -1), output: others.at(-1) };
  const signal = new AbortController().signal;
  return run({ pipeline: name, ...paths, server: server.url, ...options }, signal);
}

test("several inputs go in order, and real results go to JSON", async () => {
  writeFrames("other.json", [1, 2], [50, 4]);
  await runOn("difference", ["two.json", "other.json", "out.json"]);
  const { errorBound, ...rest } = readJson("out.json");
  expect(errorBound).toBeLessThanOrEqual(0.1);
  const frames = [near([9, 198], 0), near([-20, 36], 0)];
  expect(rest).toEqual({ width: 2, height: 1, channels: 1, frames });
});

test("the rtl backend's report has its cycles", async () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await runOn("invert", ["one.json", "out.json"], { backend: "rtl", json: true });
  expect(readJson("out.json").frames).toEqual([[245, 55]]);
  const { backend, encryptCycles, decryptCycles } = JSON.parse(log.mock.lastCall[0]);
  expect(backend).toBe("rtl");
  // Even two samples need a whole polynomial's transform.
  expect(Math.min(encryptCycles, decryptCycles)).toBeGreaterThan(2 ** 15);
});

test("a grey input beside a colour one serves every channel", async () => {
  const colour = { width: 2, height: 1, channels: 3, frames: [[1, 2, 3, 4, 5, 6]] };
  writeFileSync(at("colour.json"), JSON.stringify(colour));
  await runOn("difference", ["one.json", "colour.json", "out.json"]);
  expect(readJson("out.json").frames).toEqual([near([9, 8, 7, 196, 195, 194], 0)]);
});

test("real inputs come from JSON", async () => {
  writeFileSync(at("reals.json"), '{"width":2,"height":1,"range":[-1,1],"frames":[[-0.5,0.25]]}');
  await runOn("half", ["reals.json", "out.json"]);
  expect(readJson("out.json").frames).toEqual([near([-0.25, 0.125], 2)]);
});

test("numbers go to JSON, a row for each frame", async () => {
  await runOn("average", ["two.json", "out.json"]);
  expect(readJson("out.json").frames).toEqual([near([105], 0), near([35], 0)]);
});

test("client-aided steps run when they are allowed", async () => {
  await runOn("bright", ["one.json", "out.json"], { clientAided: true });
  expect(readJson("out.json").frames).toEqual([
    [expect.closeTo(0, -0.5), expect.closeTo(200, -0.5)],
  ]);
});

test("small frames share ciphertexts, and keep their order", async () => {
  const frames = Array.from({ length: 200 }, (_, n) => [n, 255 - n]);
  writeFrames("many.json", ...frames);
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await runOn("identity", ["many.json", "out.json"], { json: true });
  expect(readJson("out.json").frames).toEqual(frames);
  // One reply is about 54 kB, however little it holds.
  const { bytesDown } = JSON.parse(log.mock.calls[0][0]);
  expect(bytesDown).toBeLessThan(150_000);
  expect(Number.isInteger(bytesDown)).toBe(true);
});

test.each([
  ["corner", [60, 70]],
  ["shrink", [25, 45]],
  ["gray", [0, 10, 20, 30, 40, 50, 60, 70]],
])("alpha stays with its pixels through %s", async (name, alpha) => {
  await runOn(name, ["clear.png", "out.png"]);
  const pixels = await sharp(at("out.png")).toColourspace("srgb").raw().toBuffer();
  expect([...pixels.filter((_, i) => i % 4 === 3)]).toEqual(alpha);
  const reds = [...pixels.filter((_, i) => i % 4 === 0)];
  expect(reds).toEqual(alpha.map((value) => expect.closeTo(3 * value, -0.5)));
});

test.each([
  ["average", ["one.json", "kept.png"], /kept.png: .*gives numbers.*write to .json$/],
  ["half", ["two.json", "kept.y4m"], /kept.y4m: .*gives real numbers.*write to .json$/],
  ["pair", ["one.json", "kept.jpg"], /kept.jpg: the result has 2 channels/],
  ["bright", ["one.json", "kept.png"], /--client-aided/],
  ["difference", ["two.json", "kept.json"], /takes 2 inputs and got 1; .*--with/],
  ["edges", ["two.json", "two.json", "kept.json"], /takes 1 input and got 2/],
  ["difference", ["two.json", "wide.json", "kept.json"], /two.json is 2×1 and .*wide.json is 3×1/],
  ["difference", ["two.json", "one.json", "kept.json"], /has 2 frames and .*one.json has 1 frame$/],
  ["difference", ["two.json", "gone.json", "kept.json"], /cannot read .*gone.json/],
])("%s on %j fails before a key is made, and loses nothing", async (name, files, message) => {
  writeFileSync(at(files.at(-1)), "precious");
  const before = readdirSync(folder);
  keysDrawn.mockClear();
  await expect(runOn(name, files)).rejects.toThrow(message);
  expect(keysDrawn).not.toHaveBeenCalled();
  expect(readFileSync(at(files.at(-1)), "utf8")).toBe("precious");
  expect(readdirSync(folder)).toEqual(before);
});

test.each([
  ['{"width":2,"height":1,"frames":[[1,"2"]]}', "frames.0.1 does not fit"],
  ['{"width":2,"height":1,"frames":[[1,2],[3]]}', "frame 2 has 1 value, not 2"],
  ['{"width":2,"height":1,"frames":[[1,0.5]]}', 'no byte, so the file needs a "range"'],
  ['{"width":2,"height":1,"range":[0,1],"frames":[[1,2]]}', "outside the file's range"],
  ['{"width":2,"height":1,"frames":[]}', "it has no frames"],
  ['{"width":2.5,"height":1,"frames":[[1]]}', "positive whole numbers"],
  ["{", "JSON"],
])("the input %s is refused", async (text, message) => {
  writeFileSync(at("bad.json"), text);
  await expect(runOn("identity", ["bad.json", "never.png"])).rejects.toThrow(message);
});
