import { VeilcastError } from "../errors.ts";
import { checkShape } from "../protocol/limits.ts";
import type { Frame } from "../types.ts";
import { type Dom, is } from "./kinds.ts";
import { noteCopy } from "./results.ts";
import { rgbaFromFrame } from "./samples.ts";

/** A canvas is captured when the page next paints, so a track must outlive its last frame. */
const LAST_FRAME_MS = 200;

/** Puts a frame on a canvas pixel for pixel, and gives the canvas the frame's size. */
export function draw(frame: Frame, canvas: Dom<"HTMLCanvasElement" | "OffscreenCanvas">): void {
  const { width, height, channels, data } = frame;
  checkShape(frame);
  if (data?.length !== width * height * channels) {
    throw new VeilcastError("bad-frame", "The frame's data does not match its size.");
  }
  const isCanvas = is(canvas, "HTMLCanvasElement", "OffscreenCanvas");
  const context = isCanvas && (canvas as OffscreenCanvas).getContext("2d");
  if (!context) throw new VeilcastError("bad-argument", "Frames are drawn on a 2D canvas.");
  // Setting a size reallocates the canvas, even when it is the same.
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  context.putImageData(new ImageData(rgbaFromFrame(frame), width), 0, 0);
  noteCopy(frame, canvas);
}

/**
 * Plays frames as they come, for a video element, a recorder or a call. Its track ends when they
 * do, and stopping the track stops reading them. If they fail, the page gets an uncaught error.
 */
export function toMediaStream(frames: Iterable<Frame> | AsyncIterable<Frame>): Dom<"MediaStream"> {
  const canvas = document.createElement("canvas");
  // Firefox captures only a canvas that has a context.
  canvas.getContext("2d");
  const stream = canvas.captureStream();
  const [track] = stream.getVideoTracks();

  async function play(): Promise<void> {
    for await (const frame of frames) {
      if (track.readyState === "ended") return;
      draw(frame, canvas);
      noteCopy(frame, track);
    }
  }

  function end(): void {
    if (track.readyState === "ended") return;
    track.stop();
    // `stop` is silent, but to the track's user this is a source that has run out.
    track.dispatchEvent(new Event("ended"));
  }

  play()
    .catch(reportError)
    .then(() => setTimeout(end, LAST_FRAME_MS));
  return stream;
}
