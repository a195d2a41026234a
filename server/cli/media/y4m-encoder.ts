import type { Frame } from "../../../web/sdk/types.ts";
import { fitAlpha } from "./alpha.ts";
import type { Clip, Encoder, Picture, ResultFormat } from "./types.ts";
import { formatHeader, headerFor, type Y4mHeader } from "./y4m-header.ts";
import { rgbToPlanes } from "./ycbcr.ts";

export function createY4mEncoder(result: ResultFormat, clip: Clip = {}): Encoder {
  let header: Y4mHeader | undefined;
  return {
    add(processed, original) {
      const isFirst = !header;
      header ??= headerFor(result, clip, original?.y4m?.header);
      const lines = `${isFirst ? `${formatHeader(header)}\n` : ""}${original?.y4m?.frameLine ?? "FRAME"}\n`;
      const alpha = header.hasAlpha ? fitAlpha(original, result) : undefined;
      const planes = toPlanes(processed, header, original);
      return [Buffer.from(lines, "latin1"), planes, ...(alpha ? [alpha] : [])];
    },
  };
}

function toPlanes(processed: Frame, header: Y4mHeader, picture?: Picture): Uint8Array {
  const y4m = picture?.y4m;
  if (!header.colour) return new Uint8Array(processed.data);
  const input = y4m?.header.colour;
  const sameFormat = y4m && input?.width === header.width && input.height === header.height;
  const original = sameFormat ? { planes: y4m.planes, rgb: picture.frame.data } : undefined;
  return rgbToPlanes(processed.data, header.colour, original);
}
