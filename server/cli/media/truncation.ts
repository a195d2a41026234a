/** Decoders take many containers to end wherever their bytes do, so their framing is checked here. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";

interface Bytes {
  size: number;
  /** Padded with zeros past the end. */
  read(position: number, length: number): Buffer;
}

/** By ffmpeg's name for the container. It notices by itself when Matroska is cut. */
const IS_CUT: Record<string, (bytes: Bytes) => boolean> = {
  mov: isMp4Cut,
  avi: isAviCut,
  gif: isGifCut,
  asf: isAsfCut,
  ogg: isOggCut,
  apng: ({ size, read }) => !read(Math.max(size - 2 ** 16, 0), 2 ** 16).includes("IEND"),
  mpegts: ({ size }) => [188, 192, 204].every((packet) => size % packet > 0),
};

export function checkWhole(path: string, container: string): void {
  const file = openSync(path, "r");
  function read(position: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    readSync(file, bytes, { position });
    return bytes;
  }
  try {
    if (IS_CUT[container]?.({ size: fstatSync(file).size, read })) {
      throw new Error("it is truncated: it ends sooner than it says it should");
    }
  } finally {
    closeSync(file);
  }
}

function isMp4Cut({ size, read }: Bytes): boolean {
  for (let at = 0; at < size; ) {
    const box = read(at, 16);
    const length = box.readUInt32BE() === 1 ? Number(box.readBigUInt64BE(8)) : box.readUInt32BE();
    // 0 stands for the rest of the file.
    if (length === 0) return false;
    at += length;
    // Phones append data of their own, which is no box.
    if (at > size) return /^(mdat|moo[fv])$/.test(box.toString("latin1", 4, 8));
  }
  return false;
}

function isAviCut({ size, read }: Bytes): boolean {
  let at = 0;
  for (let chunk = read(0, 8); chunk.toString("latin1", 0, 4) === "RIFF"; chunk = read(at, 8)) {
    // A program that wrote to a pipe could not fill the length in.
    if (chunk.readInt32LE(4) === -1) return false;
    at += 8 + chunk.readUInt32LE(4);
  }
  return at > size;
}

function isGifCut({ size, read }: Bytes): boolean {
  const [EXTENSION, IMAGE] = [0x21, 0x2c];
  const gif = read(0, size);
  const paletteBytes = (flags: number): number => (flags & 0x80 ? 6 << (flags & 7) : 0);
  let at = 13 + paletteBytes(gif[10]);
  while (gif[at] === EXTENSION || gif[at] === IMAGE) {
    at += gif[at] === IMAGE ? 11 + paletteBytes(gif[at + 9]) : 2;
    while (gif[at] > 0) at += gif[at] + 1;
    at++;
  }
  // A closing byte should follow.
  return at >= size;
}

function isAsfCut({ size, read }: Bytes): boolean {
  const head = read(0, 2 ** 16);
  const properties = head.indexOf("a1dcab8c47a9cf118ee400c00c205365", 0, "hex");
  const [STATED_SIZE, FLAGS, BROADCAST] = [40, 88, 1];
  if (properties < 0) return false;
  const fields = read(properties, FLAGS + 1);
  return !(fields[FLAGS] & BROADCAST) && fields.readBigUInt64LE(STATED_SIZE) > size;
}

function isOggCut({ size, read }: Bytes): boolean {
  const [FLAGS, SEGMENTS, FIRST_PAGE, LAST_PAGE] = [5, 26, 2, 4];
  let [at, openStreams] = [0, 0];
  for (let page = read(0, 282); page.toString("latin1", 0, 4) === "OggS"; page = read(at, 282)) {
    if (page[FLAGS] & FIRST_PAGE) openStreams++;
    if (page[FLAGS] & LAST_PAGE) openStreams--;
    const lengths = page.subarray(SEGMENTS + 1, SEGMENTS + 1 + page[SEGMENTS]);
    at += lengths.reduce((sum, length) => sum + length + 1, SEGMENTS + 1);
  }
  return at > size || openStreams > 0;
}
