import { expect } from "@playwright/test";
import { picture } from "../bench/pictures.ts";
import { createServer, pipeline } from "../dist/server/index.js";
import { DEFAULT_SIZE } from "../web/app/settings.ts";
import { pngFile } from "./support/app.ts";
import { distance, errorOf } from "./support/compare.ts";
import { test as base } from "./support/fixtures.ts";

const { width, height } = DEFAULT_SIZE;
const MARKUP = "<b>bold</b>";
const TOLERANCE = 0.01;

const pipelines = [
  pipeline(MARKUP, (frame) => ({ "<i>x</i>": frame })["<i>x</i>"], {
    description: `<img src="x"> and ${MARKUP}`,
  }),
  pipeline("blend", (one, other) => one.plus(other).over(2)),
  pipeline("fractions", (frame) => frame, { range: [0, 1] }),
  pipeline("centred", (frame) => frame.over(100).minus(1), { tolerance: TOLERANCE }),
  pipeline("thumbnail", (frame) => frame.pool(4)),
  pipeline("mean", (frame) => frame.mean(), { tolerance: 0.5 }),
  pipeline("floor", (frame) => frame.max(100)),
];

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads dependencies from this pattern.
  async server({}, use) {
    const server = await createServer({
      pipelines,
      engine: "native",
      workers: 1,
      prepareAhead: false,
    });
    await use({ url: await server.listen({ port: 0, host: "127.0.0.1" }) });
    await server.close();
  },
});

test("names stay text, and results of any shape and range are shown", async ({ app, page }) => {
  // Every level from 50 to 200, and no other.
  const data = new Uint8Array(width * height * 3).map((_, at) => 50 + (at % 151));
  const image = { width, height, channels: 3, data };
  const still = { lane: "live", source: "ramp.png" };
  await app.open({ pipeline: "blend", lane: "live" });
  await app.chooseFile(await pngFile(still.source, image));

  await test.step("pipelines that take two inputs, or no bytes, are not offered", async () => {
    await expect(page.locator("#address-notice")).toContainText("“blend”");
    await expect(page.locator("#pipelines")).not.toContainText(/blend|fractions/);
  });

  await test.step("markup is shown as it was written", async () => {
    await app.pick(MARKUP);
    const { result } = await app.result({ pipeline: MARKUP, ...still });
    expect(errorOf(result, "identity", image)).toBe(0);
    await expect(page.locator("#pipeline-description")).toHaveText(pipelines[0].description);
    await expect(page.locator("#result-name")).toContainText(MARKUP);
    await expect(page.locator("#pipeline-source")).toContainText("<i>x</i>");
    await expect(page.locator("main :is(b, i, img)")).toHaveCount(0);
  });

  await test.step("reals are stretched from dark to bright", async () => {
    await app.pick("centred");
    const { result } = await app.result({ pipeline: "centred", ...still });
    const caption = await page.locator("#result-shape").textContent();
    const [low, high] = caption.match(/-?[\d.]+/g).map(Number);
    expect(Math.max(Math.abs(low + 0.5), Math.abs(high - 1))).toBeLessThan(2 * TOLERANCE);
    const stretched = { data: Float64Array.from(data, (level) => ((level - 50) * 255) / 150) };
    expect(distance(result, stretched)).toBeLessThan((3 * TOLERANCE * 255) / 1.5);
  });

  await test.step("a smaller result keeps its own size", async () => {
    await app.pick("thumbnail");
    const { result } = await app.result({ pipeline: "thumbnail", ...still });
    expect(result).toMatchObject({ width: width / 4, height: height / 4, channels: 3 });
  });
});

test("client-aided steps wait for consent, and numbers are listed", async ({ app, page }) => {
  const image = picture("scene", width, height);
  const still = { lane: "boot", source: "scene.png" };
  const notice = page.locator("#server-notice");
  await app.open({ pipeline: "floor", lane: "boot" });
  await app.chooseFile(await pngFile(still.source, image));

  await test.step("floor runs once it is allowed", async () => {
    await expect(notice).toContainText('"floor" has steps that the client takes');
    await notice.getByRole("button", { name: "Allow client-aided steps" }).click();
    const { result } = await app.result({ pipeline: "floor", ...still });
    const floored = { data: image.data.map((level) => Math.max(100, level)) };
    expect(distance(result, floored)).toBeLessThanOrEqual(1);
  });

  await test.step("a mean is shown as a number", async () => {
    await app.pick("mean");
    await app.result({ pipeline: "mean", ...still });
    const mean = image.data.reduce((sum, level) => sum + level, 0) / image.data.length;
    await expect(page.locator("#result")).toBeHidden();
    expect(
      Math.abs(Number(await page.locator("#result-numbers li").innerText()) - mean),
    ).toBeLessThan(0.6);
  });

  await test.step("consent does not outlast the choice of pipeline", async () => {
    await app.pick("floor");
    await expect(notice).toHaveAttribute("data-code", "needs-client-aid");
    await app.audit("consent");
  });
});
