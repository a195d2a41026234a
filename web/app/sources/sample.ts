import { frameOf } from "veilcast";
import { drawHarbour, HARBOUR_SIZE } from "./harbour.ts";
import { FRAME_RATE, type Source } from "./source.ts";

/** The sample clip, drawn on demand at the size asked for. */
export async function openSample(): Promise<Source> {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  const start = performance.now();
  const position = (): number => Math.floor(((performance.now() - start) / 1000) * FRAME_RATE);
  return {
    name: "Sample clip",
    still: false,
    position,
    capture(shape) {
      const { width, height } = shape;
      if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
      const scale = width / HARBOUR_SIZE.width;
      context.save();
      context.scale(scale, scale);
      context.translate(0, (height / scale - HARBOUR_SIZE.height) / 2);
      drawHarbour(context, position() / FRAME_RATE);
      context.restore();
      return frameOf(context.getImageData(0, 0, width, height), shape);
    },
    close() {
      // A drawing holds nothing to release.
    },
  };
}
