import type { Frame } from "../../../web/sdk/types.ts";
import type { Y4mHeader } from "./y4m-header.ts";

export interface Size {
  width: number;
  height: number;
}

export type Shape = Omit<Frame, "data">;

/** One frame of the input. Only `frame` goes to the server; the rest waits here for the result. */
export interface Picture {
  /** Grey or RGB. */
  frame: Frame;
  alpha?: Uint8Array;
  /** The frame as a Y4M file held it. */
  y4m?: { header: Y4mHeader; frameLine: string; planes: Uint8Array };
}

/** An input that has been checked from end to end. */
export interface Source {
  shape: Shape;
  frameCount: number;
  pictures(): AsyncIterable<Picture>;
  close(): Promise<void>;
}

/** Gives the next bytes of the output file, from a processed frame and the picture it came from. */
export type Encoder = (processed: Frame, original: Picture) => Promise<Uint8Array>;
