import { drawHarbour, HARBOUR_SIZE } from "./harbour.ts";
import { FRAME_RATE, type Source } from "./source.ts";

/** The sample clip, drawn on demand at the size asked for. */
export async function openSample(): Promise<Source> {
  const start = performance.now();
  const position = (): number => Math.floor(((performance.now() - start) / 1000) * FRAME_RATE);
  return {
    name: "Sample clip",
    still: false,
    position,
    paint(context) {
      const { width, height } = context.canvas;
      const scale = width / HARBOUR_SIZE.width;
      context.save();
      context.scale(scale, scale);
      context.translate(0, (height / scale - HARBOUR_SIZE.height) / 2);
      drawHarbour(context, position() / FRAME_RATE);
      context.restore();
    },
    close() {
      // A drawing holds nothing to release.
    },
  };
}
