import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { picture } from "../../bench/pictures.ts";
import { DEFAULT_SIZE } from "../../web/app/settings.ts";
import { distance } from "./compare.ts";
import { test as base } from "./fixtures.ts";

const { width, height } = DEFAULT_SIZE;
const SEEDS = [1, 2, 3, 4, 5, 6, 7];
const clip = SEEDS.map((seed) => picture("scene", width, height, 1, seed));

/** The clip's luma has 220 levels, so a grey level can come back as its neighbour. */
const RANGE_CONVERSION = 1;

/** Video keeps luma within 16..235, and Chromium stretches that back to 0..255. */
const toLuma = (grey) => 16 + Math.round((grey * 219) / 255);

function y4m(frames) {
  const noColour = Buffer.alloc((width * height) / 2, 128);
  return Buffer.concat([
    Buffer.from(`YUV4MPEG2 W${width} H${height} F10:1 Ip A1:1 C420jpeg\n`),
    ...frames.flatMap(({ data }) => [Buffer.from("FRAME\n"), data.map(toLuma), noColour]),
  ]);
}

async function launchOptions({ launchOptions }, use) {
  const folder = await mkdtemp(join(tmpdir(), "veilcast-camera-"));
  const file = join(folder, "clip.y4m");
  await writeFile(file, y4m(clip));
  const camera = [
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    `--use-file-for-fake-video-capture=${file}`,
  ];
  await use({ ...launchOptions, args: [...launchOptions.args, ...camera] });
  await rm(folder, { recursive: true });
}

/** Tests in a Chromium whose camera plays a known grey clip in a loop. */
export const test = base.extend({ launchOptions: [launchOptions, { scope: "worker" }] });

/** Checks that a grey frame is one of the clip's, within `error`, and says which. */
export function placeInClip(sent, error = 0) {
  expect(sent).toMatchObject({ width, height, channels: 1 });
  const distances = clip.map((frame) => distance(sent, frame));
  const [nearest, next] = distances.toSorted((a, b) => a - b);
  expect(nearest).toBeLessThanOrEqual(RANGE_CONVERSION + error);
  expect(next).toBeGreaterThan(100);
  return distances.indexOf(nearest);
}
