import type { Frame, Info, Job } from "../../../web/sdk/types.ts";
import type { Y4mHeader } from "./y4m-header.ts";

export interface Size {
  width: number;
  height: number;
}

export type Shape = Omit<Frame, "data">;

/** One frame of the input. Only `frame` goes to the server; the rest waits here for the result. */
export interface Picture {
  frame: Frame;
  alpha?: Uint8Array;
  /** The frame as a Y4M file held it. */
  y4m?: { header: Y4mHeader; frameLine: string; planes: Uint8Array };
}

/** An input that has been checked from end to end. */
export interface Source {
  shape: Shape;
  /** Of its samples, unless they are bytes. */
  range?: Job["range"];
  frameCount: number;
  pictures(): AsyncIterable<Picture>;
  close(): Promise<void>;
}

/** What every result of a job is like. */
export type ResultFormat = Info["result"] & {
  errorBound: number;
  /** Each pixel stands for a square of the input: `step` pixels a side, the first at (x, y). */
  cells: { x: number; y: number; step: number };
};

/** `values` holds a result that is not bytes. */
export type Result = Frame & { values?: Frame["data"] };

/** Gives the next bytes of the output file, from a processed frame and the picture it came from. */
export type Encoder = (processed: Result, original: Picture) => Promise<Uint8Array>;
