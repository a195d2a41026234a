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

/** What is known of a run of frames beside their pixels. An output takes after it. */
export interface Clip {
  /** Unknown for a stream. */
  frameCount?: number;
  /** Frames a second, on average. Stills and JSON have none. */
  frameRate?: number;
  /** Where frames come unevenly: the second at which each starts, from 0, and then the end. */
  times?: readonly number[];
  /** A pixel's width over its height. */
  pixelAspect?: number;
  /** How a video's colours were coded, in ffmpeg's words. */
  colour?: { matrix?: string; primaries?: string; transfer?: string };
  /** The file that holds the sound, and the time in it of the first frame. */
  sound?: { path: string; tracks: { index: number; codec: string }[]; start: number };
}

/** An input. Unless it is a stream, it has been checked from end to end. */
export interface Source extends Clip {
  shape: Shape;
  /** Of its samples, unless they are bytes. */
  range?: Job["range"];
  /** Can be read once. */
  pictures(): AsyncIterable<Picture>;
  close(): Promise<void>;
}

/** What every result of a job is like. */
export type ResultFormat = Info["result"] & {
  errorBound: number;
  /** Each pixel stands for a square of the input: `step` pixels a side, the first at (x, y). */
  cells?: { x: number; y: number; step: number };
};

/** `values` holds a result that is not bytes. */
export type Result = Frame & { values?: Frame["data"] };

/** Turns results into the bytes of an output. */
export interface Encoder {
  /** Runs while the server can watch the clock, so it must not compress. */
  add(processed: Result, original?: Picture): Uint8Array[];
  /** Gives the rest, after the last frame. */
  finish?(signal?: AbortSignal): Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
  close?(): void;
}

/** Where an output's bytes go. */
export interface Destination {
  /** For scratch files as large as the output. */
  folder: string;
  /** Synchronous, since a clip can be very many small writes. */
  append(bytes: Uint8Array): void;
  commit(signal?: AbortSignal): Promise<void>;
  /** Discards whatever was not committed. */
  close(): Promise<void>;
}
