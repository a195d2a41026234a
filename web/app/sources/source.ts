import { centreCrop, type Size } from "../frames/crop.ts";

export type SourceKind = "sample" | "camera" | "file";

/** The most frames a second that a moving source offers. */
export const FRAME_RATE = 30;

/** A picture, moving or still, that can be drawn at any size. */
export interface Source {
  readonly name: string;
  readonly still: boolean;
  /** Changes whenever there is a new picture. */
  position(): number;
  /** Covers the context's whole canvas with the current picture. */
  paint(context: CanvasRenderingContext2D): void;
  /** Releases whatever the source holds, such as the camera. */
  close(): void;
}

/** Opens a source, or throws an error fit for users. `onBroken` reports a later failure. */
export type SourceOpener = (onBroken: (error: Error) => void) => Promise<Source>;

/** Covers the canvas with the centre of `image`, undistorted. Transparent parts come out white. */
export function paintCropped(
  context: CanvasRenderingContext2D,
  image: CanvasImageSource,
  size: Size,
): void {
  const { width, height } = context.canvas;
  const crop = centreCrop(size, { width, height });
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(image, crop.x, crop.y, crop.width, crop.height, 0, 0, width, height);
}
