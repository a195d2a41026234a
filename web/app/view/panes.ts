import type { Frame, Info, ProcessedFrame } from "veilcast";
import { draw } from "../../sdk/sources/index.ts";
import { stretch } from "../frames/reals.ts";
import type { Shot } from "../stream/streamer.ts";
import { byId, setText } from "./dom.ts";
import { formatCount, formatReal, formatShape } from "./format.ts";

/** The frame that was sent and its result. They change together, with their labels. */
export class Panes {
  #frames = 0;

  show({ frame, info, feedName }: Shot, result: ProcessedFrame): void {
    const [stage, canvas] = [byId("stage"), byId("result")];
    draw(frame, byId<HTMLCanvasElement>("sent"));
    setText("sent-name", feedName);
    setText("sent-shape", formatShape(frame));

    this.#frames++;
    showResult(result, info);
    setText("result-name", `${info.pipeline} · frame ${this.#frames}`);
    canvas.classList.toggle("coarse", isCoarse(result, frame));
    Object.assign(canvas.dataset, {
      frames: this.#frames,
      pipeline: info.pipeline,
      lane: info.lane,
      source: feedName,
    });
    stage.style.setProperty("--aspect", `${frame.width} / ${frame.height}`);
    stage.dataset.form = info.result.form;
    stage.dataset.shows = "current";
  }

  /** Marks the pictures as belonging to earlier settings, until the next result. */
  markStale(): void {
    if (this.#frames > 0) byId("stage").dataset.shows = "stale";
  }
}

function showResult(result: ProcessedFrame, info: Info): void {
  const { values } = result;
  const real = (value: number): string => formatReal(value, info.errorBound);
  if (!values) {
    draw(result, byId<HTMLCanvasElement>("result"));
    setText("result-shape", formatShape(result));
  } else if (info.result.form === "reals") {
    const { data, low, high } = stretch(values);
    draw({ ...result, data }, byId<HTMLCanvasElement>("result"));
    setText("result-shape", `${real(low)} (dark) to ${real(high)} (bright)`);
  } else {
    showNumbers(Array.from(values, real));
    setText("result-shape", formatCount(values.length, "number"));
  }
}

function showNumbers(numbers: string[]): void {
  const items = numbers.map((number) => {
    const item = document.createElement("li");
    item.textContent = number;
    return item;
  });
  byId("numbers").replaceChildren(...items);
}

/** Whether a result is a grid of cells, which smoothing would smear. */
function isCoarse(result: Frame, frame: Frame): boolean {
  return 2 * result.width <= frame.width;
}
