import { fstatSync, readSync } from "node:fs";
import { open } from "node:fs/promises";
import { checkShape } from "../../../web/sdk/protocol/limits.ts";
import { ByteReader } from "./byte-reader.ts";
import type { Picture, Source } from "./types.ts";
import { frameBytes, frameShape, parseHeader, Y4M_MAGIC, type Y4mHeader } from "./y4m-header.ts";
import { planesToRgb } from "./ycbcr.ts";

const MAX_LINE_BYTES = 4096;

/** Opens a Y4M file, and skims its frame lines so that damage shows now and not hours into a run. */
export async function openY4m(path: string): Promise<Source> {
  const file = await open(path);
  try {
    const reader = new ByteReader(file.createReadStream({ highWaterMark: 2 ** 20 }));
    const { header, length } = await readHeader(reader);
    const frameCount = countFrames(file.fd, header, length);
    return { ...sourceOf(reader, header), frameCount, close: () => file.close() };
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** Reads frames as they come. The caller closes the stream. */
export async function openY4mStream(reader: ByteReader): Promise<Omit<Source, "close">> {
  return sourceOf(reader, (await readHeader(reader)).header);
}

function sourceOf(reader: ByteReader, header: Y4mHeader): Omit<Source, "close"> {
  const { frameRate, pixelAspect } = header;
  // Y4M does not label its colours.
  const colour = header.colour && {};
  const pictures = () => readPictures(reader, header);
  return { shape: frameShape(header), frameRate, pixelAspect, colour, pictures };
}

async function readHeader(reader: ByteReader): Promise<{ header: Y4mHeader; length: number }> {
  const line = await reader.readLine(MAX_LINE_BYTES);
  const [magic, ...tags] = line.trimEnd().split(/ +/);
  if (magic !== Y4M_MAGIC) throw new Error(`it is not Y4M, which starts with "${Y4M_MAGIC}"`);
  if (!line.endsWith("\n")) throw new Error("its Y4M header is truncated");
  const header = parseHeader(tags);
  checkShape(frameShape(header));
  if ((await reader.peek(1)).length === 0) throw new Error("it has no frames");
  return { header, length: line.length };
}

/** Synchronous: for a small frame, a trip to the thread pool costs more than encrypting it. */
function countFrames(fd: number, header: Y4mHeader, start: number): number {
  const { size } = fstatSync(fd);
  const buffer = Buffer.alloc(MAX_LINE_BYTES);
  let count = 0;
  for (let position = start; position < size; ) {
    const bytes = buffer.subarray(0, readSync(fd, buffer, { position }));
    const line = bytes.toString("latin1", 0, bytes.indexOf("\n") + 1 || bytes.length);
    position += line.length + frameBytes(header);
    checkFrame(++count, line, position <= size);
  }
  return count;
}

async function* readPictures(reader: ByteReader, header: Y4mHeader): AsyncGenerator<Picture> {
  for (let number = 1; ; number++) {
    const line = await reader.readLine(MAX_LINE_BYTES);
    if (line === "") return;
    const stored = await reader.read(frameBytes(header));
    checkFrame(number, line, stored.length === frameBytes(header));
    const planes = header.bits > 8 ? toEightBits(stored, header) : stored;
    const data = header.colour ? planesToRgb(planes, header.colour) : planes;
    yield {
      frame: { ...frameShape(header), data },
      alpha: header.hasAlpha ? planes.subarray(-header.width * header.height) : undefined,
      y4m: { header, frameLine: line.slice(0, -1), planes },
    };
  }
}

function toEightBits(stored: Buffer, { bits, tags }: Y4mHeader): Uint8Array {
  // Limited range grows by whole bits, and full range stretches to the greatest value.
  const gain = tags.includes("XCOLORRANGE=FULL") ? 255 / (2 ** bits - 1) : 2 ** (8 - bits);
  const planes = new Uint8ClampedArray(stored.length / 2);
  for (let at = 0; at < planes.length; at++) {
    planes[at] = (stored[2 * at] + 256 * stored[2 * at + 1]) * gain;
  }
  return new Uint8Array(planes.buffer);
}

function checkFrame(number: number, line: string, isWhole: boolean): void {
  const endsEarly = !line.endsWith("\n") && line.length < MAX_LINE_BYTES;
  if (!endsEarly && !/^FRAME( [^\n]*)?\n/.test(line)) {
    throw new Error(`it is damaged: frame ${number} does not start with a FRAME line`);
  }
  if (!isWhole) throw new Error(`it is truncated in frame ${number}`);
}
