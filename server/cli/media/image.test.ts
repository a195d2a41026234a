import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import fc from "fast-check";
import sharp from "sharp";
import { afterAll, describe, expect, test } from "vitest";
import { formatLike } from "../testing/results.ts";
import { openSink, openSource } from "./index.ts";

const folder = mkdtempSync(join(tmpdir(), "veilcast-image-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(bytes, name = "in.png") {
  writeFileSync(join(folder, name), bytes);
  const source = await openSource(join(folder, name));
  for await (const picture of source.pictures()) return picture;
}

async function write(name, picture, processed = picture.frame) {
  const sink = await openSink(join(folder, name), { frameCount: 1 });
  try {
    await sink.expect(formatLike(processed));
    await sink.write(processed, picture);
    await sink.commit();
  } finally {
    await sink.close();
  }
  return readFileSync(join(folder, name));
}

const fromRaw = (width, height, channels, data) =>
  sharp(Uint8Array.from(data), { raw: { width, height, channels } });
const flat = (background, width = 8, height = 8) =>
  sharp({ create: { width, height, channels: 3, background } });

const [GREY, RGB, PALETTE, GREY_ALPHA, RGBA] = [0, 2, 3, 4, 6];

/** A one-row PNG, built without sharp so that its samples are known. */
function png({ width, depth = 8, type, row, chunks = {} }) {
  const word = (value) => Buffer.from(Uint32Array.of(value).buffer).swap32();
  const all = {
    IHDR: [...word(width), ...word(1), depth, type, 0, 0, 0],
    ...chunks,
    IDAT: deflateSync(Uint8Array.of(0, ...row)),
    IEND: [],
  };
  const encoded = Object.entries(all).flatMap(([name, data]) => {
    const body = Buffer.concat([Buffer.from(name), Buffer.from(data)]);
    return [word(data.length), body, word(crc32(body))];
  });
  return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), ...encoded]);
}

const widen = (row) => row.flatMap((value) => [value, value]);
const worstError = (actual, expected) =>
  Math.max(...expected.map((value, i) => Math.abs(value - actual[i])));

describe("reading", () => {
  const ramp = Array.from({ length: 256 }, (_, i) => i);
  const chunks = { PLTE: [9, 8, 7, 200, 100, 0], tRNS: [40] };

  test.each([
    ["grey", { width: 256, type: GREY, row: ramp }, ramp],
    ["1-bit grey", { width: 2, depth: 1, type: GREY, row: [0x40] }, [0, 255]],
    ["16-bit grey", { width: 256, depth: 16, type: GREY, row: widen(ramp) }, ramp],
    ["grey with alpha", { width: 1, type: GREY_ALPHA, row: [90, 7] }, [90], [7]],
    [
      "16-bit grey with alpha",
      { width: 1, depth: 16, type: GREY_ALPHA, row: widen([90, 7]) },
      [90],
      [7],
    ],
    [
      "16-bit RGBA",
      { width: 1, depth: 16, type: RGBA, row: widen([250, 90, 3, 7]) },
      [250, 90, 3],
      [7],
    ],
    [
      "a palette",
      { width: 2, type: PALETTE, row: [1, 0], chunks },
      [200, 100, 0, 9, 8, 7],
      [255, 40],
    ],
  ])("%s", async (_, spec, data, alpha = undefined) => {
    const picture = await read(png(spec));
    expect(picture.frame.channels).toBe(data.length / spec.width);
    expect([...picture.frame.data]).toEqual(data);
    expect(picture.alpha && [...picture.alpha]).toEqual(alpha);
  });

  test.each([8, 16])("a %i-bit Display P3 image becomes sRGB", async (depth) => {
    const { icc } = await sharp(await flat("red").withIccProfile("p3").png().toBuffer()).metadata();
    const iCCP = Buffer.concat([Buffer.from("P3\0\0"), deflateSync(icc)]);
    const p3 = [187, 105, 62];
    const row = depth === 16 ? widen(p3) : p3;
    const { frame } = await read(png({ width: 1, depth, type: RGB, row, chunks: { iCCP } }));
    expect(worstError(frame.data, [200, 100, 50])).toBeLessThanOrEqual(2);
  });

  test("CMYK becomes sRGB", async () => {
    const jpeg = await flat("#b4643c").toColourspace("cmyk").jpeg({ quality: 100 }).toBuffer();
    expect((await sharp(jpeg).metadata()).space).toBe("cmyk");
    const { frame, alpha } = await read(jpeg, "in.jpg");
    expect([frame.channels, alpha]).toEqual([3, undefined]);
    expect(worstError(frame.data, [0xb4, 0x64, 0x3c])).toBeLessThanOrEqual(12);
  });

  test("EXIF rotation is applied, and not left to be applied again", async () => {
    const turned = fromRaw(2, 1, 3, [1, 2, 3, 4, 5, 6]).withMetadata({ orientation: 8 });
    const picture = await read(await turned.png().toBuffer(), "Été 1.PNG");
    const data = Uint8Array.of(4, 5, 6, 1, 2, 3);
    expect(picture.frame).toEqual({ width: 1, height: 2, channels: 3, data });
    expect((await sharp(await write("out.JPG", picture)).metadata()).orientation).toBeUndefined();
  });

  test.each(["gif", "webp"])("an animated %s gives its frames and their times", async (format) => {
    const stills = await Promise.all(["red", "blue", "lime"].map((c) => flat(c).png().toBuffer()));
    const path = join(folder, `moving.${format}`);
    await sharp(stills, { join: { animated: true } })
      .toFormat(format, { delay: [50, 0, 350], lossless: true })
      .toFile(path);
    const source = await openSource(path);
    expect(source).toMatchObject({ frameCount: 3, frameRate: 6, times: [0, 0.05, 0.15, 0.5] });
    const colours = [];
    for await (const { frame } of source.pictures()) colours.push(...frame.data.subarray(-3));
    expect(colours).toEqual([255, 0, 0, 0, 0, 255, 0, 255, 0]);
  });

  test("the size limit is checked on the header", async () => {
    await expect(read(png({ width: 8193, type: GREY, row: [] }))).rejects.toThrow(/8193×1.*8192/);
  });

  test.each(["png", "jpeg", "webp", "gif", "tiff"])(
    "a truncated %s is refused in one line",
    async (format) => {
      const noise = Array.from({ length: 64 * 64 }, (_, i) => (i * i * 31) % 251);
      const whole = await fromRaw(64, 64, 1, noise).toFormat(format).toBuffer();
      const cut = whole.subarray(0, Math.floor(whole.length * 0.7));
      await expect(read(cut, `cut.${format}`)).rejects.toThrow(
        /^cannot read .*cut\.\w+: it is damaged or truncated.+$/,
      );
    },
  );
});

describe("writing", () => {
  const pictures = fc
    .record({
      width: fc.integer({ min: 1, max: 9 }),
      height: fc.integer({ min: 1, max: 9 }),
      channels: fc.constantFrom(1, 3),
    })
    .chain((shape) => {
      const bytes = (length) => fc.uint8Array({ minLength: length, maxLength: length });
      const area = shape.width * shape.height;
      return fc.record({
        frame: bytes(area * shape.channels).map((data) => ({ ...shape, data })),
        alpha: fc.option(
          bytes(area).map((plane) => plane.fill(0, 0, 1)),
          { nil: undefined },
        ),
      });
    });

  test.each(["png", "webp"])("%s keeps every sample, even under transparency", async (format) => {
    const roundTrip = async (picture) => {
      const again = await read(await write(`out.${format}`, picture), `in.${format}`);
      // WebP has no grey, so it repeats the one channel.
      const repeats = format === "webp" ? 3 / picture.frame.channels : 1;
      const expected = [...picture.frame.data].flatMap((value) => Array(repeats).fill(value));
      expect([...again.frame.data]).toEqual(expected);
      expect(again.alpha).toEqual(picture.alpha);
    };
    await fc.assert(fc.asyncProperty(pictures, roundTrip), { seed: 1, numRuns: 40 });
  });

  const translucent = {
    frame: { width: 1, height: 1, channels: 3, data: Uint8Array.of(200, 100, 50) },
    alpha: Uint8Array.of(9),
  };

  test("JPEG drops alpha and keeps the colours", async () => {
    const { frame } = await read(await write("out.jpg", translucent), "in.jpg");
    expect(worstError(frame.data, [200, 100, 50])).toBeLessThanOrEqual(2);
  });

  test("a result larger than the picture takes none of its alpha", async () => {
    const result = { width: 2, height: 1, channels: 1, data: Uint8Array.of(5, 6) };
    const again = await read(await write("out.png", translucent, result));
    expect(again).toEqual({ frame: result, alpha: undefined });
  });

  test.each([
    ["png", [5, 60], [5]],
    ["png", [5, 6, 7, 60], [5, 6, 7]],
    ["webp", [5, 60], [5, 5, 5]],
    ["webp", [5, 6, 7, 60], [5, 6, 7]],
  ])("in %s, the result %j brings its own alpha", async (format, samples, colours) => {
    const result = {
      width: 1,
      height: 1,
      channels: samples.length,
      data: Uint8Array.from(samples),
    };
    const bytes = await write(`out.${format}`, translucent, result);
    const { frame, alpha } = await read(bytes, `in.${format}`);
    expect([[...frame.data], [...alpha]]).toEqual([colours, [60]]);
  });
});
