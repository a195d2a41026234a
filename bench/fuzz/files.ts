/** The readers that the command does not leave to a library. */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ByteReader } from "../../server/cli/media/byte-reader.ts";
import { openJson } from "../../server/cli/media/json.ts";
import type { Source } from "../../server/cli/media/types.ts";
import { openY4m, openY4mStream } from "../../server/cli/media/y4m-reader.ts";
import { VeilcastError } from "../../web/sdk/errors.ts";
import { checkShape } from "../../web/sdk/protocol/limits.ts";
import type { Dice } from "./dice.ts";
import { mutateJson, mutateText } from "./mutate.ts";
import { type Run, type Tally, tryEach } from "./tally.ts";

/** Each layout, and the bytes of one of its frames at 5×3. */
const LAYOUTS = {
  mono: 15,
  mono16: 30,
  "420jpeg": 27,
  "420p10": 54,
  411: 27,
  422: 33,
  "444alpha": 60,
};
const JSONS = [
  { width: 2, height: 1, frames: [[0, 255]] },
  { width: 1, height: 1, channels: 3, range: [-1, 1], frames: Array(2).fill([-1, 0.5, 1]) },
];

/** Every frame's samples, or nothing if the reader refuses in its own words. */
async function framesOf(
  opening: Promise<Omit<Source, "close"> & Partial<Source>>,
): Promise<number[][] | undefined> {
  const frames: number[][] = [];
  try {
    const { shape, range = [0, 255], frameCount, frameRate = 1, pictures, close } = await opening;
    try {
      checkShape(shape);
      for await (const { frame } of pictures()) frames.push(Array.from(frame.data));
    } finally {
      await close?.();
    }
    assert(
      frames.length > 0 && frames.length === (frameCount ?? frames.length),
      "A count is wrong.",
    );
    assert(frames.every(({ length }) => length === shape.width * shape.height * shape.channels));
    assert(frames.flat().every((value) => value >= range[0] && value <= range[1]));
    assert([frameRate, ...range].every(Number.isFinite), "A rate or a range is infinite.");
    return frames;
  } catch (error) {
    const refusals: unknown[] = [Error, SyntaxError, VeilcastError];
    if (refusals.includes((error as Error).constructor)) return undefined;
    throw error;
  }
}

async function* inChunks(bytes: Buffer, dice: Dice): AsyncGenerator<Buffer> {
  const size = 1 + dice.below(100);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

export function fuzzY4m(run: Run): Promise<Tally> {
  const path = join(run.folder, "input.y4m");
  return tryEach("Command: Y4M", run, async (dice) => {
    const [layout, size] = dice.pick(Object.entries(LAYOUTS));
    const frame = dice.bytes(size).toString("latin1");
    const head = `YUV4MPEG2 W5 H3 F30000:1001 I${dice.pick([..."ptb"])} A1:1 C${layout} XCOLORRANGE=FULL\n`;
    const parts = [head, "FRAME\n", frame, "FRAME Ip\n", frame];
    const at = dice.oneIn(2) ? 0 : dice.below(parts.length);
    const bytes = Buffer.from(parts.with(at, mutateText(parts[at], dice)).join(""), "latin1");
    const streamed = await framesOf(openY4mStream(new ByteReader(inChunks(bytes, dice))));
    writeFileSync(path, bytes);
    assert.deepEqual(await framesOf(openY4m(path)), streamed, "A file and a stream differ.");
    return streamed ? "accepted" : "refused";
  });
}

export function fuzzJson(run: Run): Promise<Tally> {
  const path = join(run.folder, "input.json");
  return tryEach("Command: JSON", run, async (dice) => {
    const text = mutateJson(dice.pick(JSONS), dice);
    writeFileSync(path, text);
    const frames = await framesOf(openJson(path));
    if (frames) assert.equal(JSON.stringify(frames), JSON.stringify(JSON.parse(text).frames));
    return frames ? "accepted" : "refused";
  });
}
