import type { ProcessedFrame } from "veilcast";
import type { Shot } from "../stream/streamer.ts";
import { drawFrame } from "./canvas.ts";
import { byId, setText } from "./dom.ts";

/** The frame that was sent and its result. They change together, with their labels. */
export class Panes {
  #frames = 0;

  show({ frame, pipeline, feedName }: Shot, result: ProcessedFrame): void {
    const canvas = byId<HTMLCanvasElement>("result");
    drawFrame(byId("sent"), frame);
    drawFrame(canvas, result);
    this.#frames++;
    canvas.dataset.frames = String(this.#frames);
    canvas.dataset.pipeline = pipeline;
    canvas.dataset.source = feedName;
    setText("sent-name", feedName);
    setText(
      "sent-shape",
      `${frame.width} × ${frame.height}, ${frame.channels === 1 ? "grey" : "colour"}`,
    );
    setText("result-name", `${pipeline} · frame ${this.#frames}`);
    byId("stage").dataset.shows = "current";
  }

  /** Marks the pictures as belonging to earlier settings, until the next result. */
  markStale(): void {
    if (this.#frames > 0) byId("stage").dataset.shows = "stale";
  }
}
