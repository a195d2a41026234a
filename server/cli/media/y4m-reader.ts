// Reads are synchronous: for a small frame, a trip to the thread pool costs more than encrypting it.
import { fstatSync, readSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { checkShape } from "../../../web/sdk/protocol/limits.ts";
import type { Picture, Source } from "./types.ts";
import { frameBytes, frameShape, parseHeader, Y4M_MAGIC, type Y4mHeader } from "./y4m-header.ts";
import { planesToRgb } from "./ycbcr.ts";

const MAX_LINE_BYTES = 4096;
const lineBuffer = Buffer.alloc(MAX_LINE_BYTES);

/** Opens a Y4M file, and skims its frame lines so that damage shows now and not hours into a run. */
export async function openY4m(path: string): Promise<Source> {
  const file = await open(path);
  try {
    const { header, end } = readHeader(file);
    checkShape(frameShape(header));
    let frameCount = 0;
    for (const _ of locateFrames(file, header, end)) frameCount++;
    if (frameCount === 0) throw new Error("it has no frames");
    return {
      shape: frameShape(header),
      frameCount,
      pictures: () => readPictures(file, header, end),
      close: () => file.close(),
    };
  } catch (error) {
    await file.close();
    throw error;
  }
}

function readHeader(file: FileHandle): { header: Y4mHeader; end: number } {
  const { text, complete } = readLine(file, 0);
  const [magic, ...tags] = text.trimEnd().split(/ +/);
  if (magic !== Y4M_MAGIC) throw new Error(`it is not Y4M, which starts with "${Y4M_MAGIC}"`);
  if (!complete) throw new Error("its Y4M header is truncated");
  return { header: parseHeader(tags), end: text.length + 1 };
}

function* locateFrames(
  file: FileHandle,
  header: Y4mHeader,
  start: number,
): Generator<{ frameLine: string; planesAt: number }> {
  const { size } = fstatSync(file.fd);
  for (let at = start, number = 1; at < size; number++) {
    const { text, complete } = readLine(file, at);
    const endsFile = at + text.length === size;
    if (!endsFile && !(complete && /^FRAME( |$)/.test(text))) {
      throw new Error(`it is damaged: frame ${number} does not start with a FRAME line`);
    }
    const planesAt = at + text.length + 1;
    at = planesAt + frameBytes(header);
    if (at > size) throw new Error(`it is truncated in frame ${number}`);
    yield { frameLine: text, planesAt };
  }
}

async function* readPictures(
  file: FileHandle,
  header: Y4mHeader,
  start: number,
): AsyncGenerator<Picture> {
  for (const { frameLine, planesAt } of locateFrames(file, header, start)) {
    const planes = new Uint8Array(frameBytes(header));
    const bytesRead = readSync(file.fd, planes, { position: planesAt });
    if (bytesRead < planes.length) throw new Error("the input was truncated while being read");
    const data = header.colour ? planesToRgb(planes, header.colour) : planes;
    yield {
      frame: { ...frameShape(header), data },
      alpha: header.hasAlpha ? planes.subarray(-header.width * header.height) : undefined,
      y4m: { header, frameLine, planes },
    };
  }
}

function readLine(file: FileHandle, position: number): { text: string; complete: boolean } {
  const bytes = lineBuffer.subarray(0, readSync(file.fd, lineBuffer, { position }));
  const end = bytes.indexOf("\n");
  // Latin-1 keeps one character to a byte, so lengths are offsets and any tag survives.
  return { text: bytes.toString("latin1", 0, end < 0 ? bytes.length : end), complete: end >= 0 };
}
