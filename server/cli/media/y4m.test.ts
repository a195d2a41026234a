import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { formatLike } from "../testing/results.ts";
import { openSource } from "./index.ts";
import { createY4mEncoder } from "./y4m-encoder.ts";

const folder = mkdtempSync(join(tmpdir(), "veilcast-y4m-"));
afterAll(() => rmSync(folder, { recursive: true }));

const file = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, "latin1")));
const y4m = (tags, ...frames) =>
  file(`YUV4MPEG2 ${tags}\n`, ...frames.flatMap((planes) => ["FRAME\n", planes]));

async function read(bytes) {
  writeFileSync(join(folder, "in.Y4M"), bytes);
  const source = await openSource(join(folder, "in.Y4M"));
  const pictures = [];
  for await (const picture of source.pictures()) pictures.push(picture);
  await source.close();
  expect(source.frameCount).toBe(pictures.length);
  return pictures;
}

async function transform(bytes, pipeline) {
  const pictures = await read(bytes);
  const encoder = createY4mEncoder(formatLike(pipeline(pictures[0].frame)));
  const parts = [];
  for (const picture of pictures) parts.push(...encoder.add(pipeline(picture.frame), picture));
  return Buffer.concat(parts);
}

const perSample = (f) => (frame) => ({ ...frame, data: Uint8Array.from(frame.data, f) });

const half = (n) => Math.ceil(n / 2);
const BYTES_AFTER_LUMA = {
  "": (w, h) => 2 * half(w) * half(h),
  " C420": (w, h) => 2 * half(w) * half(h),
  " C420jpeg": (w, h) => 2 * half(w) * half(h),
  " C420mpeg2 XYSCSS=420MPEG2": (w, h) => 2 * half(w) * half(h),
  " C420paldv": (w, h) => 2 * half(w) * half(h),
  " C422": (w, h) => 2 * half(w) * h,
  " XYSCSS=422": (w, h) => 2 * half(w) * h,
  " C411": (w, h) => 2 * Math.ceil(w / 4) * h,
  " C444": (w, h) => 2 * w * h,
  " C444alpha": (w, h) => 3 * w * h,
  " Cmono": () => 0,
};

/** Files of arbitrary bytes, most of whose pixels lie outside the RGB gamut. */
const videos = fc
  .tuple(
    fc.integer({ min: 1, max: 11 }),
    fc.integer({ min: 1, max: 11 }),
    fc.constantFrom(...Object.keys(BYTES_AFTER_LUMA)),
    fc.subarray([" F30000:1001", " It", " A10:11", " XCOLORRANGE=FULL", " XNOTE=é"]),
  )
  .chain(([w, h, layout, tags]) => {
    const length = w * h + BYTES_AFTER_LUMA[layout](w, h);
    const frame = fc.tuple(
      fc.constantFrom("FRAME\n", "FRAME Itii XTIME=3\n"),
      fc.uint8Array({ minLength: length, maxLength: length }),
    );
    return fc
      .array(frame, { minLength: 1, maxLength: 3 })
      .map((frames) => file(`YUV4MPEG2 W${w} H${h}${layout}${tags.join("")}\n`, ...frames.flat()));
  });

describe("colour", () => {
  test("an unchanged picture gives the same file, byte for byte", async () => {
    const same = async (video) => {
      expect(
        await transform(
          video,
          perSample((x) => x),
        ),
      ).toEqual(video);
    };
    await fc.assert(fc.asyncProperty(videos, same), { seed: 1, numRuns: 300 });
  });

  test.each([
    ["C444", [16, 128, 128], [0, 0, 0]],
    ["C444", [235, 128, 128], [255, 255, 255]],
    ["C444", [81, 90, 240], [254, 0, 0]],
    ["C444 XCOLORRANGE=FULL", [29, 255, 107], [0, 0, 254]],
    ["Cmono XCOLORRANGE=LIMITED", [16], [16]],
  ])("%s %j goes to the pipeline as %j", async (tags, planes, samples) => {
    const [{ frame }] = await read(y4m(`W1 H1 ${tags}`, planes));
    expect([...frame.data]).toEqual(samples);
  });

  test.each([
    ["C420p10 XYSCSS=420P10", [64, 940, 360, 960], "C420 XYSCSS=420", [16, 235, 90, 240]],
    ["Cmono16 XCOLORRANGE=FULL", [200 * 257, 65535], "Cmono XCOLORRANGE=FULL", [200, 255]],
  ])("%s is cut to 8 bits", async (tags, samples, newTags, bytes) => {
    const deep = y4m(`W2 H1 ${tags}`, Uint16Array.from(samples).buffer);
    expect(await transform(deep, (frame) => frame)).toEqual(y4m(`W2 H1 ${newTags}`, bytes));
  });

  test("inverting red gives cyan", async () => {
    const inverted = await transform(
      y4m("W2 H1", [81, 81, 90, 240]),
      perSample((x) => 255 - x),
    );
    expect(inverted).toEqual(y4m("W2 H1", [170, 170, 166, 16]));
  });

  test("a black result is black, even where the input was far out of gamut", async () => {
    const black = await transform(
      y4m("W2 H1", [0, 0, 0, 0]),
      perSample(() => 0),
    );
    expect(black).toEqual(y4m("W2 H1", [16, 16, 128, 128]));
  });

  test("a slight change to a clipped colour stays slight", async () => {
    const nudged = perSample((x, i) => (i === 0 ? x + 1 : x));
    const green709 = y4m("W1 H1 C444", [173, 42, 26]);
    expect(await transform(green709, nudged)).toEqual(green709);
  });

  test("interlaced chroma stays in its field", async () => {
    const [{ frame }] = await read(y4m("W1 H4 It", [81, 41, 81, 41, 90, 240, 240, 110]));
    expect([...frame.data]).toEqual([254, 0, 0, 0, 0, 255, 254, 0, 0, 0, 0, 255]);
  });
});

describe("the header follows the result", () => {
  const colour = y4m("W2 H2 F24:1 C420mpeg2 XYSCSS=420MPEG2", [50, 50, 50, 50, 128, 128]);
  const grey = { width: 1, height: 1, channels: 1, data: Uint8Array.of(255) };
  const white = { ...grey, channels: 3, data: Uint8Array.of(255, 255, 255) };

  test("a new size keeps the layout", async () => {
    const expected = y4m("W1 H1 F24:1 C420mpeg2 XYSCSS=420MPEG2", [235, 128, 128]);
    expect(await transform(colour, () => white)).toEqual(expected);
  });

  test("one channel gives mono", async () => {
    const expected = y4m("W1 H1 F24:1 Cmono XCOLORRANGE=FULL", [255]);
    expect(await transform(colour, () => grey)).toEqual(expected);
  });

  test("an image gets a whole header", async () => {
    const expected = y4m("W1 H1 F30:1 Ip A1:1 C444 XCOLORRANGE=LIMITED", [235, 128, 128]);
    expect(Buffer.concat(createY4mEncoder(formatLike(white)).add(white))).toEqual(expected);
  });
});

test.each([
  ["it is empty", file()],
  ["it is not Y4M", file("RIFF....AVI ")],
  ["header is truncated", file("YUV4MPEG2 W2 H")],
  ["no valid width", y4m("W0 H2", [])],
  ["no valid height", y4m("W2", [])],
  ["truncated in frame 1", y4m("W2 H1 Cmono16", [1, 2])],
  ['layout "410"', y4m("W2 H2 C410", [])],
  ["5000×4000×3 is past the limit", y4m("W5000 H4000", [])],
  ["it has no frames", y4m("W2 H2")],
  ["truncated in frame 2", y4m("W2 H1 Cmono", [1, 2], [1])],
  ["truncated in frame 2", file(y4m("W2 H1 Cmono", [1, 2]), "FRA")],
  ["frame 2 does not start with a FRAME line", y4m("W2 H1 Cmono", [1, 2, 3], [1, 2])],
])("opening says: %s", async (message, bytes) => {
  writeFileSync(join(folder, "bad.y4m"), bytes);
  await expect(openSource(join(folder, "bad.y4m"))).rejects.toThrow(message);
});
