import { draw, type Frame, type ProcessedFrame } from "veilcast";
import type { Shot } from "../stream/streamer.ts";
import { byId, setText } from "./dom.ts";
import { formatShape } from "./format.ts";
import { showResult } from "./result.ts";

/** The frame that was sent and its result. They change together, with their labels. */
export class Panes {
  #frames = 0;

  show({ frame, info, feedName }: Shot, result: ProcessedFrame): void {
    const [stage, canvas] = [byId("stage"), byId("result")];
    draw(frame, byId<HTMLCanvasElement>("sent"));
    setText("sent-name", feedName);
    setText("sent-shape", formatShape(frame));

    this.#frames++;
    showResult("result", result, info);
    setText("result-name", `${info.pipeline} · frame ${this.#frames}`);
    canvas.classList.toggle("coarse", isCoarse(result, frame));
    Object.assign(canvas.dataset, {
      frames: this.#frames,
      pipeline: info.pipeline,
      lane: info.lane,
      source: feedName,
    });
    stage.style.setProperty("--aspect", `${frame.width} / ${frame.height}`);
    stage.dataset.shows = "current";
  }

  /** Marks the pictures as belonging to earlier settings, until the next result. */
  markStale(): void {
    if (this.#frames > 0) byId("stage").dataset.shows = "stale";
  }
}

/** Whether a result is a grid of cells, which smoothing would smear. */
function isCoarse(result: Frame, frame: Frame): boolean {
  return 2 * result.width <= frame.width;
}
