import { openCamera } from "../sources/camera.ts";
import { openFile } from "../sources/file.ts";
import { openSample } from "../sources/sample.ts";
import type { SourceKind } from "../sources/source.ts";
import type { SourceState, SourceSwitcher } from "../sources/switcher.ts";
import { byId } from "./dom.ts";
import { clearNotice, messageOf, showNotice } from "./notice.ts";

const KINDS: SourceKind[] = ["sample", "camera", "file"];

/** The source buttons, the file picker and the page-wide drop target. */
export class SourceControls {
  readonly #switcher: SourceSwitcher;

  constructor(switcher: SourceSwitcher) {
    this.#switcher = switcher;
    for (const kind of KINDS) {
      byId(`source-${kind}`).addEventListener("click", () => this.choose(kind));
    }
    const picker = byId<HTMLInputElement>("file");
    picker.addEventListener("change", () => {
      this.#open(picker.files?.[0]);
      // Or choosing the same file again would not count as a change.
      picker.value = "";
    });
    this.#acceptDrops();
  }

  choose(kind: SourceKind): void {
    if (kind === "file") byId("file").click();
    else void this.#switcher.choose(kind, kind === "camera" ? openCamera : openSample);
  }

  show(state: SourceState): void {
    for (const kind of KINDS) byId(`source-${kind}`).ariaPressed = String(kind === state.kind);
    if (state.status === "failed") this.#explain(state.kind, state.error);
    else clearNotice("source");
  }

  #explain(kind: SourceKind, error: unknown): void {
    showNotice("source", {
      title: kind === "camera" ? "No camera picture." : "Unreadable file.",
      message: messageOf(error),
      actions: {
        [kind === "camera" ? "Try again" : "Choose another file"]: () => this.choose(kind),
        "Use the sample clip": () => this.choose("sample"),
      },
    });
  }

  #open(file: File | undefined): void {
    if (file) void this.#switcher.choose("file", (onBroken) => openFile(file, onBroken));
  }

  #acceptDrops(): void {
    const cover = byId("drop-cover");
    document.addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files") || byId("video-panel").hidden) return;
      event.preventDefault();
      cover.hidden = false;
    });
    cover.addEventListener("dragleave", () => {
      cover.hidden = true;
    });
    cover.addEventListener("drop", (event) => {
      event.preventDefault();
      cover.hidden = true;
      this.#open(event.dataTransfer?.files[0]);
    });
  }
}
