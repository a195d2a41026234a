import type { Frame } from "../../../web/sdk/types.ts";
import { fitAlpha } from "./alpha.ts";
import type { Encoder, Picture, ResultFormat } from "./types.ts";
import { formatHeader, headerFor, type Y4mHeader } from "./y4m-header.ts";
import { rgbToPlanes } from "./ycbcr.ts";

export function createY4mEncoder(result: ResultFormat): Encoder {
  let header: Y4mHeader | undefined;
  return async (processed, original) => {
    const isFirst = !header;
    header ??= headerFor(result, original.y4m?.header);
    const lines = `${isFirst ? `${formatHeader(header)}\n` : ""}${original.y4m?.frameLine ?? "FRAME"}\n`;
    const alpha = header.hasAlpha ? fitAlpha(original, result) : undefined;
    return Buffer.concat([
      Buffer.from(lines, "latin1"),
      toPlanes(processed, original, header),
      alpha ?? new Uint8Array(),
    ]);
  };
}

function toPlanes(processed: Frame, { frame, y4m }: Picture, header: Y4mHeader): Uint8Array {
  if (!header.colour) return new Uint8Array(processed.data);
  const input = y4m?.header.colour;
  const sameFormat = y4m && input?.width === header.width && input.height === header.height;
  const original = sameFormat ? { planes: y4m.planes, rgb: frame.data } : undefined;
  return rgbToPlanes(processed.data, header.colour, original);
}
