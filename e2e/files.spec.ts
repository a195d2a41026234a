import { expect } from "@playwright/test";
import { picture } from "../bench/pictures.ts";
import { pngFile } from "./support/app.ts";
import { distance, errorOf } from "./support/compare.ts";
import { test } from "./support/fixtures.ts";

test("colour images are filtered, chosen or dropped, and a bad file is named", async ({
  app,
  page,
}) => {
  await app.open({ pipeline: "sharpen" });
  await app.pick("Colour");
  // The one size at which three channels fit in a ciphertext.
  await page.getByLabel("Frame size").selectOption("126x62");
  const notice = page.locator("#source-notice");

  async function expectFiltered(source, image) {
    const { sent, result } = await app.result({ pipeline: "sharpen", source, channels: 3 });
    expect(distance(sent, image)).toBe(0);
    expect(errorOf(result, "sharpen", image)).toBeLessThanOrEqual(1);
    await expect(page.locator("#status")).toHaveText("Image done");
    await expect(notice).toBeHidden();
  }

  await test.step("a chosen image", async () => {
    const image = picture("scene", 126, 62, 3, 1);
    await app.chooseFile(await pngFile("chosen.png", image));
    await expectFiltered("chosen.png", image);
  });

  await test.step("a file that is no image", async () => {
    const before = await app.panes(3);
    await app.chooseFile({ name: "notes.png", mimeType: "image/png", buffer: Buffer.from("text") });
    await expect(notice).toContainText(
      "This browser cannot decode “notes.png” as an image or a video.",
    );
    await expect(page.locator("#stage")).toHaveAttribute("data-shows", "stale");
    expect(distance((await app.panes(3)).result, before.result)).toBe(0);
  });

  await test.step("a dropped image", async () => {
    const image = picture("scene", 126, 62, 3, 2);
    await app.dropFile(await pngFile("dropped.png", image));
    await expectFiltered("dropped.png", image);
    await expect(page.locator("#drop-cover")).toBeHidden();
  });
});
