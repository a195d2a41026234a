import { Presets, SingleBar } from "cli-progress";
import type { Progress } from "../../web/sdk/types.ts";
import { formatBytes } from "./report.ts";

/** One line that follows the keys, then the frames. It draws only on a terminal. */
export class ProgressBar {
  readonly #bar: SingleBar;
  readonly #frameCount: number | undefined;
  #framesDone = 0;
  #batch = 1;
  #shown = 0;
  #label = "";

  constructor(frameCount: number | undefined, stream: NodeJS.WritableStream) {
    this.#frameCount = frameCount;
    this.#bar = new SingleBar(
      {
        stream,
        // A stream has no end to measure against.
        format: `{label} ${frameCount ? "{bar} {percentage}%" : ""}  {detail}  {duration_formatted}`,
        barsize: 24,
        clearOnComplete: true,
        // Cuts long lines rather than changing a terminal mode that a killed process would leave set.
        linewrap: true,
      },
      Presets.shades_classic,
    );
    this.#bar.start(1, 0, { label: "Connecting", detail: "" });
  }

  update({ stage, done, total }: Progress): void {
    // `keygen` is left out: it runs just ahead of `upload`, and two bars in one line would flicker.
    if (stage === "upload") {
      this.#show("Sending keys", done / total, `${formatBytes(done)} of ${formatBytes(total)}`);
    } else if (stage === "frame") {
      this.#showFrames(done / total);
    }
  }

  /** Progress comes for `batch` frames at a time. */
  setFramesDone(count: number, batch: number): void {
    this.#batch = Math.min(batch, (this.#frameCount ?? Infinity) - count);
    this.#framesDone = count;
    this.#showFrames(0);
  }

  /** For the wait after the last frame, while the output is compressed. */
  showWriting(): void {
    this.#show("Writing", 1, this.#tally());
  }

  stop(): void {
    this.#bar.stop();
  }

  #showFrames(partOfNext: number): void {
    const done = this.#framesDone + partOfNext * this.#batch;
    this.#show("Frames", done / (this.#frameCount ?? Infinity), this.#tally());
  }

  #tally(): string {
    return this.#frameCount ? `${this.#framesDone} of ${this.#frameCount}` : `${this.#framesDone}`;
  }

  #show(label: string, fraction: number, detail: string): void {
    // The next frame reports progress while the last is being written, which would step backwards.
    this.#shown = label === this.#label ? Math.max(this.#shown, fraction) : fraction;
    this.#label = label;
    this.#bar.update(this.#shown, { label, detail });
  }
}
