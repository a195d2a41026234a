import type { Frame } from "veilcast";
import type { Shape } from "../settings.ts";

export type SourceKind = "sample" | "camera" | "file";

/** The most frames a second that a moving source offers. */
export const FRAME_RATE = 30;

/** A picture, moving or still, that can be read at any size. */
export interface Source {
  readonly name: string;
  readonly still: boolean;
  /** Changes whenever there is a new picture, so a still image is sent only once. */
  position(): number;
  /** The current picture, unless a video is between two. */
  capture(shape: Shape): Frame | undefined;
  /** Releases whatever the source holds, such as the camera. */
  close(): void;
}

/** Opens a source, or throws an error fit for users. `onBroken` reports a later failure. */
export type SourceOpener = (onBroken: (error: Error) => void) => Promise<Source>;
