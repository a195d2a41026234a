import { expect } from "@playwright/test";
import sharp from "sharp";

/** Veilcast's page, as a user works it. */
export class App {
  constructor(page, url) {
    this.page = page;
    this.url = url;
  }

  async open(settings = {}) {
    await this.page.goto(`${this.url}/?${new URLSearchParams(settings)}`);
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
  async result({ pipeline, lane, engine = "openfhe", source = "Sample clip", after = 0 }) {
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

  /** Reads both canvases in one turn of the page's thread, so that they are of one frame. */
  async panes() {
    const { number, images } = await this.page.evaluate(() => ({
      number: Number(document.getElementById("result").dataset.frames),
      images: ["sent", "result"].map((id) => {
        const canvas = document.getElementById(id);
        const { width, height } = canvas;
        const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
        const isGrey = document.getElementById(`${id}-shape`).textContent.endsWith("grey");
        return { width, height, channels: isGrey ? 1 : 3, rgba: new Uint8Array(data) };
      }),
    }));
    const [sent, result] = images.map(({ width, height, channels, rgba }) => {
      const data = rgba.filter((_, at) => at % 4 < channels);
      return { width, height, channels, data };
    });
    return { number, sent, result };
  }
}

/** A frame as a file for `chooseFile` or `dropFile`. */
export async function pngFile(name, { width, height, channels, data }) {
  const buffer = await sharp(data, { raw: { width, height, channels } }).png().toBuffer();
  return { name, mimeType: "image/png", buffer };
}
