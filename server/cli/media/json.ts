/** Frames as JSON, which unlike the other formats holds real numbers. */
import { readFile } from "node:fs/promises";
import * as v from "valibot";
import { checkShape } from "../../../web/sdk/protocol/limits.ts";
import { counted } from "../report.ts";
import type { Encoder, ResultFormat, Source } from "./types.ts";

const Bound = v.pipe(v.number(), v.finite());
const Frames = v.object({
  width: v.number(),
  height: v.number(),
  channels: v.optional(v.number(), 1),
  range: v.optional(v.strictTuple([Bound, Bound])),
  frames: v.array(v.array(v.number())),
});

export async function openJson(path: string): Promise<Source> {
  const parsed = v.safeParse(Frames, JSON.parse(await readFile(path, "utf8")), {
    abortEarly: true,
  });
  if (!parsed.success) {
    const where = v.getDotPath(parsed.issues[0]) ?? "it";
    throw new Error(
      `${where} does not fit the form {"width": 2, "height": 1, "range": [0, 1], "frames": [[0.5, 1]]}`,
    );
  }
  const { frames, range, ...shape } = parsed.output;
  checkShape(shape);
  if (frames.length === 0) throw new Error("it has no frames");
  const samples = shape.width * shape.height * shape.channels;
  const odd = frames.findIndex(({ length }) => length !== samples);
  if (odd >= 0)
    throw new Error(`frame ${odd + 1} has ${counted(frames[odd].length, "value")}, not ${samples}`);

  const fits = (value: number): boolean =>
    range ? value >= range[0] && value <= range[1] : value === (value & 255);
  const stray = frames.findIndex((values) => !values.every(fits));
  if (stray >= 0) {
    const fault = range
      ? "outside the file's range"
      : 'that is no byte, so the file needs a "range", such as [-1, 1]';
    throw new Error(`frame ${stray + 1} has a value ${fault}`);
  }
  return {
    shape,
    range,
    frameCount: frames.length,
    async *pictures() {
      for (const values of frames) {
        yield { frame: { ...shape, data: new (range ? Float64Array : Uint8Array)(values) } };
      }
    },
    async close() {},
  };
}

/** Writes a frame to a line, so that memory does not grow with the clip. */
export function createJsonEncoder(result: ResultFormat): Encoder {
  const { width, height, channels, errorBound } = result;
  const head = `${JSON.stringify({ width, height, channels, errorBound }).slice(0, -1)},"frames":[`;
  let written = 0;
  return {
    add: ({ data, values = data }) => [
      Buffer.from(`${written++ === 0 ? head : ","}\n[${values.join(",")}]`),
    ],
    finish: () => [Buffer.from("\n]}\n")],
  };
}
