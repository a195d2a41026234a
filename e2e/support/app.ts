import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";
import sharp from "sharp";

const PHONE = { width: 360, height: 740 };
/** A folder for a picture of every state that is audited. */
const SCREENSHOTS = process.env.VEILCAST_SCREENSHOTS;

/** Veilcast's page, as a user works it. */
export class App {
  constructor(page, url) {
    this.page = page;
    this.url = url;
  }

  async open(settings = {}, fragment = "") {
    await this.page.goto(`${this.url}/?${new URLSearchParams(settings)}${fragment}`);
  }

  /** Clicks a pipeline, a lane, "Grey" or "Colour". */
  async pick(choice) {
    await this.page.locator(".choices label").getByText(choice, { exact: true }).click();
  }

  async chooseFile(file) {
    const chooser = this.page.waitForEvent("filechooser");
    await this.page.locator("#source-file").click();
    await (await chooser).setFiles(file);
  }

  async dropFile({ name, mimeType, buffer }) {
    const dataTransfer = await this.page.evaluateHandle(
      ([name, type, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([bytes], name, { type }));
        return transfer;
      },
      [name, mimeType, new Uint8Array(buffer)],
    );
    await this.page.dispatchEvent("body", "dragover", { dataTransfer });
    await this.page.dispatchEvent("#drop-cover", "drop", { dataTransfer });
  }

  /** Waits for a result of this pipeline, source and lane, later than frame `after`, and reads it. */
  async result({ pipeline, lane, engine = "native", source = "Sample clip", after = 0 }) {
    const { page } = this;
    const wanted = page.locator(
      `#stage[data-shows="current"] #result[data-pipeline="${pipeline}"][data-source="${source}"]` +
        `:not([data-frames="${after}"])`,
    );
    // A failure should end the test at once, in the page's own words.
    const notice = page.locator("#server-notice:not([hidden])");
    await expect(wanted.or(notice).first()).toBeAttached();
    expect(await notice.allTextContents()).toEqual([]);
    expect(await wanted.getAttribute("data-lane")).toBe(lane);
    await expect(page.locator("#lane")).toHaveText(lane);
    await expect(page.locator("#engine")).toHaveText(lane === "live" ? "wasm" : engine);
    return this.panes();
  }

  /** Checks the page as it stands: with axe in both themes, and that it fits a narrow phone. */
  async audit(state) {
    const { page } = this;
    const desktop = page.viewportSize();
    const axe = () =>
      new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    const looks = [
      ["dark", PHONE],
      ["light", desktop],
    ];
    for (const [colorScheme, size] of looks) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize(size);
      await page.evaluate(() => {
        for (const each of document.getAnimations()) {
          if (each.effect.getTiming().iterations === 1) each.finish();
        }
      });
      const { violations } = await axe().analyze();
      const faults = violations.flatMap(({ id, nodes }) =>
        nodes.map(({ target }) => `${id}: ${target}`),
      );
      expect(faults, `${state}, ${colorScheme}`).toEqual([]);
      const width = await page.evaluate(() => document.documentElement.scrollWidth);
      expect(width, `${state}, ${colorScheme}`).toBeLessThanOrEqual(size.width);
      if (SCREENSHOTS) {
        await page.screenshot({
          path: `${SCREENSHOTS}/${state}-${colorScheme}.png`,
          fullPage: true,
        });
      }
    }
  }

  /** Reads both canvases in one turn of the page's thread, so that they are of one frame. */
  async panes() {
    const { number, frames } = await this.read("result", "sent");
    return { number, result: frames[0], sent: frames[1] };
  }

  /** The frames on these canvases, and the count that the first has shown. */
  async read(...ids) {
    const { number, images } = await this.page.evaluate(
      (ids) => ({
        number: Number(document.getElementById(ids[0]).dataset.frames),
        images: ids.map((id) => {
          const canvas = document.getElementById(id);
          const { width, height } = canvas;
          const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
          const isGrey = document.getElementById(`${id}-shape`).textContent.endsWith("grey");
          return { width, height, channels: isGrey ? 1 : 3, rgba: new Uint8Array(data) };
        }),
      }),
      ids,
    );
    const frames = images.map(({ width, height, channels, rgba }) => {
      const data = rgba.filter((_, at) => at % 4 < channels);
      return { width, height, channels, data };
    });
    return { number, frames };
  }
}

/** A frame as a file for `chooseFile` or `dropFile`. */
export async function pngFile(name, { width, height, channels, data }) {
  const buffer = await sharp(data, { raw: { width, height, channels } }).png().toBuffer();
  return { name, mimeType: "image/png", buffer };
}
