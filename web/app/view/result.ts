import { draw, type Info, type ProcessedFrame } from "veilcast";
import { stretch } from "../frames/reals.ts";
import { byId, setText } from "./dom.ts";
import { formatCount, formatReal, formatShape } from "./format.ts";

/** Shows a result of any form. `id` is the canvas's, and starts those of its list and caption. */
export function showResult(id: string, result: ProcessedFrame, info: Info): void {
  const [canvas, list] = [byId<HTMLCanvasElement>(id), byId(`${id}-numbers`)];
  const { values } = result;
  const real = (value: number): string => formatReal(value, info.errorBound);
  canvas.hidden = info.result.form === "numbers";
  list.hidden = !canvas.hidden;
  if (!values) {
    draw(result, canvas);
    setText(`${id}-shape`, formatShape(result));
  } else if (info.result.form === "reals") {
    const { data, low, high } = stretch(values);
    draw({ ...result, data }, canvas);
    setText(`${id}-shape`, `${real(low)} (dark) to ${real(high)} (bright)`);
  } else {
    const items = Array.from(values, (value) =>
      Object.assign(document.createElement("li"), { textContent: real(value) }),
    );
    list.replaceChildren(...items);
    setText(`${id}-shape`, formatCount(values.length, "number"));
  }
}
