import { fileURLToPath } from "node:url";
import { test as base, expect } from "@playwright/test";
import { picture } from "../bench/pictures.ts";
import { pngFile } from "./support/app.ts";

const SHAPE = { width: 16, height: 8, channels: 3 };
const known = picture("noise", SHAPE.width, SHAPE.height, 3);

/** Runs in the page. */
async function setUp(SHAPE) {
  const sdk = await import("/dist/web/sdk/sources/index.js");
  const load = async (src) => {
    const image = Object.assign(new Image(), { src });
    await image.decode();
    return image;
  };
  const flat = (level) => ({ ...SHAPE, channels: 1, data: new Uint8Array(16 * 8).fill(level) });
  const painted = (image, canvas = document.createElement("canvas")) => {
    Object.assign(canvas, { width: image.width, height: image.height });
    canvas.getContext("2d").drawImage(image, 0, 0);
    return canvas;
  };
  const play = async (srcObject) => {
    const video = Object.assign(document.createElement("video"), { srcObject, muted: true });
    await video.play();
    return video;
  };
  Object.assign(globalThis, { sdk, SHAPE, load, flat, painted, play });
}

/** A blank page with the built sources. Every request is answered here, and none goes out. */
const test = base.extend({
  async page({ page }, use) {
    const { buffer } = await pngFile("known.png", known);
    await page.route("**/*", (route) => {
      const { pathname } = new URL(route.request().url());
      if (pathname === "/") return route.fulfill({ contentType: "text/html", body: "" });
      if (pathname === "/known.png") return route.fulfill({ body: buffer });
      return route.fulfill({ path: fileURLToPath(new URL(`..${pathname}`, import.meta.url)) });
    });
    await page.goto("http://localhost/");
    await page.evaluate(setUp, SHAPE);
    await use(page);
  },
});

test("each kind of picture is read exactly, scaled to cover, or refused clearly", async ({
  page,
}) => {
  const read = await page.evaluate(async () => {
    const image = await load("/known.png");
    const canvas = painted(image);
    const pictures = [
      image,
      canvas,
      painted(image, new OffscreenCanvas(1, 1)),
      canvas.getContext("2d").getImageData(0, 0, 16, 8),
      await createImageBitmap(image),
      new VideoFrame(canvas, { timestamp: 0 }),
    ];
    return pictures.map((each) => [...sdk.frameOf(each, SHAPE).data]);
  });
  expect(read).toEqual(Array(6).fill([...known.data]));

  const { middle, shrunk, alpha, drawn } = await page.evaluate(async () => {
    const image = await load("/known.png");
    // Black, grey and white thirds, of which a square keeps the grey.
    const thirds = new ImageData(96, 32);
    thirds.data.set(thirds.data.map((_, at) => (at % 4 < 3 ? 120 * ((at >> 7) % 3) : 255)));
    const faint = new ImageData(Uint8ClampedArray.of(201, 99, 7, 3), 1);
    const canvas = document.createElement("canvas");
    sdk.draw(sdk.frameOf(image, SHAPE), canvas);
    return {
      middle: [...sdk.frameOf(image, { ...SHAPE, width: 8 }).data],
      shrunk: [...sdk.frameOf(thirds, { width: 4, height: 4, channels: 1 }).data],
      alpha: [...sdk.frameOf(faint, { width: 1, height: 1, channels: 4 }).data],
      drawn: canvas.toDataURL() === painted(image).toDataURL(),
    };
  });
  expect(middle).toEqual([...known.data.filter((_, at) => at % 48 >= 12 && at % 48 < 36)]);
  expect(shrunk).toEqual(Array(16).fill(120));
  expect(alpha).toEqual([201, 99, 7, 3]);
  expect(drawn).toBe(true);

  const outcomes = await page.evaluate(async () => {
    const image = await load("/known.png");
    const closed = [new VideoFrame(image, { timestamp: 0 }), await createImageBitmap(image)];
    for (const each of closed) each.close();
    const tainted = painted(await load("http://127.0.0.1/known.png"));
    return [tainted, ...closed, document.createElement("video"), new Image(), {}, image].map(
      (each) => {
        try {
          return sdk.frameOf(each, SHAPE).data.length;
        } catch ({ code, message }) {
          return `${code}: ${message}`;
        }
      },
    );
  });
  const reasons = ["CORS", "VideoFrame is closed", "ImageBitmap is closed", "no frame yet"];
  expect(outcomes).toEqual([
    ...[...reasons, "not loaded", "not an image"].map((reason) =>
      expect.stringMatching(`^bad-frame: .*${reason}`),
    ),
    known.data.length,
  ]);
});

test("a live source gives its newest frame, and ends or lets go when it should", async ({
  page,
}) => {
  for (const kind of ["stream", "track", "video"]) {
    const seen = await page.evaluate(async (kind) => {
      const canvas = document.createElement("canvas");
      sdk.draw(flat(40), canvas);
      const stream = canvas.captureStream();
      const [track] = stream.getTracks();
      const witness = await play(stream);
      const live = { stream, track, video: witness }[kind];
      const levelOf = ({ data }) => Math.round(data[0] / 40);
      const frames = sdk.framesOf(live, SHAPE);
      const first = frames.next();
      // A canvas's track has nothing for a new reader until it changes.
      const repaint = setInterval(() => sdk.draw(flat(40), canvas), 20);
      const levels = [levelOf((await first).value)];
      clearInterval(repaint);
      for (const level of [2, 3, 4]) {
        sdk.draw(flat(40 * level), canvas);
        while (levelOf(sdk.frameOf(witness, SHAPE)) !== level)
          await new Promise(requestAnimationFrame);
      }
      await new Promise((resolve) => setTimeout(resolve, 100));
      levels.push(levelOf((await frames.next()).value));

      const stop = new AbortController();
      const aborted = sdk.framesOf(live, SHAPE, { signal: stop.signal });
      const outcome = Array.fromAsync(aborted).catch((error) => error);
      stop.abort("enough");
      const afterAbort = [await outcome, track.readyState];

      const rest = Array.fromAsync(frames);
      track.stop();
      await rest;
      return { isLive: sdk.isLive(live), levels, afterAbort };
    }, kind);
    expect(seen, kind).toEqual({ isLive: true, levels: [1, 4], afterAbort: ["enough", "live"] });
  }
});

test("frames become a MediaStream that ends with them, and results stay known", async ({
  page,
}) => {
  const seen = await page.evaluate(async () => {
    const levels = [];
    let closed = () => {};
    async function* results(last) {
      try {
        for (let level = 1; level <= last; level++) {
          do {
            yield { ...flat(40 * level), stats: {} };
            await new Promise((resolve) => setTimeout(resolve, 20));
          } while (levels.at(-1) !== level);
        }
      } finally {
        closed();
      }
    }
    const copies = new Set();
    for await (const frame of sdk.framesOf(sdk.toMediaStream(results(3)), SHAPE)) {
      levels.push(Math.round(frame.data[0] / 40));
      copies.add(sdk.isCopyOfResult(frame));
    }
    await new Promise((resolve) => {
      closed = resolve;
      sdk.toMediaStream(results(1)).getTracks()[0].stop();
    });
    const plain = document.createElement("canvas");
    sdk.draw(flat(9), plain);
    const isPlainCopy = sdk.isCopyOfResult(sdk.frameOf(plain, SHAPE));
    return { levels: [...new Set(levels)], copies: [...copies], isPlainCopy };
  });
  expect(seen).toEqual({ levels: [1, 2, 3], copies: [true], isPlainCopy: false });
});
