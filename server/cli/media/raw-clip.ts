/** Uncompressed frames with their times, in IVF, the plainest container that ffmpeg reads. */
import { appendFileSync, closeSync, openSync } from "node:fs";
import type { Frame } from "../../../web/sdk/types.ts";
import { inputArguments } from "./ffmpeg.ts";

export interface RawClip {
  /** ffmpeg's arguments that read it. */
  input: string[];
  add(frame: Frame, tick: number): void;
  close(): void;
}

/** ffmpeg's tags for grey, grey with alpha, RGB and RGBA. */
const PIXEL_TAGS = ["Y800", "Y2\x00\x08", "RGB\x18", "RGBA"];

/** `tickRate` is the ticks in a second, as a fraction. */
export function createRawClip(path: string, tickRate: [number, number]): RawClip {
  let file: number | undefined;
  return {
    input: ["-f", "ivf", "-c:v", "rawvideo", ...inputArguments(path)],
    add(frame, tick) {
      if (file === undefined) {
        file = openSync(path, "w");
        appendFileSync(file, fileHeader(frame, tickRate));
      }
      const header = Buffer.alloc(12);
      header.writeUInt32LE(frame.data.length, 0);
      header.writeBigUInt64LE(BigInt(tick), 4);
      appendFileSync(file, header);
      appendFileSync(file, frame.data as Uint8Array);
    },
    close() {
      if (file !== undefined) closeSync(file);
      file = undefined;
    },
  };
}

function fileHeader(
  { width, height, channels }: Frame,
  [ticks, seconds]: [number, number],
): Buffer {
  const header = Buffer.alloc(32);
  header.write("DKIF", 0);
  header.writeUInt16LE(header.length, 6);
  header.write(PIXEL_TAGS[channels - 1], 8, "latin1");
  header.writeUInt16LE(width, 12);
  header.writeUInt16LE(height, 14);
  header.writeUInt32LE(ticks, 16);
  header.writeUInt32LE(seconds, 20);
  return header;
}
