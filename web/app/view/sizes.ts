import { DEFAULT_SIZE, FRAME_SIZES, type Size } from "../settings.ts";

export const sizeValue = ({ width, height }: Size): string => `${width}x${height}`;

/** Fills a picker with `FRAME_SIZES`, in order. */
export function offerSizes(picker: HTMLSelectElement): void {
  for (const size of FRAME_SIZES) {
    picker.add(new Option(`${size.width} × ${size.height}`, sizeValue(size)));
  }
  picker.value = sizeValue(DEFAULT_SIZE);
}
