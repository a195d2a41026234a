import { expect } from "@playwright/test";
import { picture } from "../bench/pictures.ts";
import { pngFile } from "./support/app.ts";
import { distance, errorOf } from "./support/compare.ts";
import { test } from "./support/fixtures.ts";

const [chosen, dropped] = [1, 2].map((seed) => picture("scene", 640, 480, 3, seed));

test("colour images are filtered, chosen or dropped, and a bad file is named", async ({
  app,
  page,
}) => {
  await app.open({ pipeline: "sharpen", lane: "live" });
  const notice = page.locator("#source-notice");

  async function expectFiltered(pipeline, source, image) {
    const { sent, result } = await app.result({ pipeline, lane: "live", source });
    expect(distance(sent, image)).toBe(0);
    expect(errorOf(result, pipeline, image)).toBeLessThanOrEqual(1);
    await expect(page.locator("#status")).toHaveText("Image done");
    await expect(notice).toBeHidden();
  }

  await test.step("a chosen image", async () => {
    await app.chooseFile(await pngFile("chosen.png", chosen));
    await page.getByRole("combobox", { name: "Frame size" }).selectOption("640x480");
    await expectFiltered("sharpen", "chosen.png", chosen);
  });

  await test.step("a grey result of a colour image", async () => {
    await app.pick("gray");
    await expectFiltered("gray", "chosen.png", chosen);
    await expect(page.locator("#result-shape")).toHaveText("640 × 480, grey");
  });

  await test.step("a pipeline that remembers frames", async () => {
    await app.pick("background");
    await expectFiltered("background", "chosen.png", chosen);
  });

  await test.step("a file that is no image", async () => {
    const before = await app.panes();
    await app.chooseFile({ name: "notes.png", mimeType: "image/png", buffer: Buffer.from("text") });
    await expect(notice).toContainText(
      "This browser cannot decode “notes.png” as an image or a video.",
    );
    await expect(page.locator("#stage")).toHaveAttribute("data-shows", "stale");
    expect(distance((await app.panes()).result, before.result)).toBe(0);
  });

  await test.step("a dropped image, with no trace of the one before", async () => {
    await app.dropFile(await pngFile("dropped.png", dropped));
    await expectFiltered("background", "dropped.png", dropped);
    await expect(page.locator("#drop-cover")).toBeHidden();
  });
});
