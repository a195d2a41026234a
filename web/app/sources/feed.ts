import { samplesFromRgba } from "../frames/samples.ts";
import type { Feed } from "../stream/streamer.ts";
import { contextOf, resize } from "../view/canvas.ts";
import type { Source } from "./source.ts";

/** Reads a source's picture as samples of the size and colour that the settings ask for. */
export function feedFrom(source: Source): Feed {
  const context = contextOf(document.createElement("canvas"), { willReadFrequently: true });
  return {
    name: source.name,
    position: () => source.position(),
    capture({ width, height, channels }) {
      resize(context.canvas, { width, height });
      source.paint(context);
      const { data } = context.getImageData(0, 0, width, height);
      return { width, height, channels, data: samplesFromRgba(data, channels) };
    },
  };
}
