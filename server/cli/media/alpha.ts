import type { Picture, ResultFormat } from "./types.ts";

/** A picture's alpha plane, if it has one, cropped and pooled as the pipeline did its colours. */
export function fitAlpha({ frame, alpha }: Picture, result: ResultFormat): Uint8Array | undefined {
  const { width, height, cells } = result;
  if (!alpha || (width === frame.width && height === frame.height)) return alpha;
  const within = (at: number, length: number): number => Math.min(Math.max(at, 0), length - 1);
  return new Uint8Array(width * height).map((_, pixel) => {
    const left = cells.x + (pixel % width) * cells.step;
    const top = cells.y + Math.floor(pixel / width) * cells.step;
    let sum = 0;
    for (let y = top; y < top + cells.step; y++) {
      for (let x = left; x < left + cells.step; x++) {
        sum += alpha[within(y, frame.height) * frame.width + within(x, frame.width)];
      }
    }
    return Math.round(sum / cells.step ** 2);
  });
}
