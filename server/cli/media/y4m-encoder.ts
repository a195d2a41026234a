import type { Frame } from "../../../web/sdk/types.ts";
import { fitAlpha } from "./alpha.ts";
import type { Encoder, Picture } from "./types.ts";
import { formatHeader, headerFor, type Y4mHeader } from "./y4m-header.ts";
import { rgbToPlanes } from "./ycbcr.ts";

export function createY4mEncoder(): Encoder {
  let firstHeaderLine: string | undefined;
  return async (processed, original) => {
    const header = headerFor(processed, original.y4m?.header);
    const headerLine = formatHeader(header);
    const lines = firstHeaderLine ? [] : [headerLine];
    firstHeaderLine ??= headerLine;
    if (headerLine !== firstHeaderLine) {
      throw new Error("the processed frames differ in size or channels, which Y4M cannot hold");
    }
    lines.push(original.y4m?.frameLine ?? "FRAME");

    const alpha = header.hasAlpha ? await fitAlpha(original, processed) : undefined;
    return Buffer.concat([
      Buffer.from(`${lines.join("\n")}\n`, "latin1"),
      toPlanes(processed, original, header),
      alpha ?? new Uint8Array(),
    ]);
  };
}

function toPlanes(processed: Frame, { y4m }: Picture, header: Y4mHeader): Uint8Array {
  if (!header.colour) return new Uint8Array(processed.data);
  const input = y4m?.header.colour;
  const sameFormat = input?.width === header.width && input.height === header.height;
  return rgbToPlanes(processed.data, header.colour, sameFormat ? y4m?.planes : undefined);
}
