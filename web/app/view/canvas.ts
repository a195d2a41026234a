import type { Frame } from "veilcast";
import type { Size } from "../frames/crop.ts";
import { rgbaFromFrame } from "../frames/samples.ts";

export function contextOf(
  canvas: HTMLCanvasElement,
  settings?: CanvasRenderingContext2DSettings,
): CanvasRenderingContext2D {
  const context = canvas.getContext("2d", settings);
  if (!context) throw new Error("This browser cannot draw on a canvas.");
  return context;
}

/** Setting a canvas's size reallocates it even when the size is the same, so check first. */
export function resize(canvas: HTMLCanvasElement, { width, height }: Size): void {
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
}

/** Puts a frame on a canvas sample for sample, at its true size. */
export function drawFrame(canvas: HTMLCanvasElement, frame: Frame): void {
  resize(canvas, frame);
  contextOf(canvas).putImageData(new ImageData(rgbaFromFrame(frame), frame.width), 0, 0);
}
