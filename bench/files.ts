import { strictEqual } from "node:assert";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { ffmpegEnvironment } from "../scripts/tools/ffmpeg.ts";
import { openSink, openSource } from "../server/cli/media/index.ts";
import { table, targets } from "./report.ts";
import { COMMAND } from "./served.ts";
import { elapsedMs } from "./timing.ts";

const PHOTO = "mandelbrot=1000x750,scale=4000:3000,noise=alls=12 -frames:v 1 -q:v 3";
const CLIP = "testsrc2=1920x1080 -frames:v 20";
const CASES: [label: string, source: string, input: string, output: string][] = [
  ["64×48 PNG", "testsrc2=64x48 -frames:v 1", "small.png", "out.png"],
  ["12 megapixels, JPEG to JPEG", PHOTO, "photo.jpg", "out.jpg"],
  ["12 megapixels, JPEG to PNG", PHOTO, "photo.jpg", "out.png"],
  ["12 megapixels, JPEG to WebP", PHOTO, "photo.jpg", "out.webp"],
  ["20 frames of 1080p, Y4M", CLIP, "clip.y4m", "out.y4m"],
  ["20 frames of 1080p, MP4", CLIP, "clip.mp4", "out.mp4"],
];

/** How much of `veilcast run blur` is reading and writing files. */
export async function files(): Promise<void> {
  Object.assign(process.env, await ffmpegEnvironment());
  const folder = await mkdtemp(join(tmpdir(), "veilcast-files-"));
  const rows: [string, number, number][] = [];
  for (const [label, source, ...names] of CASES) {
    const [input, output] = names.map((name) => join(folder, name));
    await execa("ffmpeg", ["-y", "-f", "lavfi", "-i", ...source.split(" "), input]);
    const whole = await elapsedMs(() =>
      execa(process.execPath, [COMMAND, "run", "blur", input, output]),
    );
    rows.push([label, whole, await elapsedMs(() => copy(input, output))]);
  }
  await rm(folder, { recursive: true });
  table(["File", "The whole run, ms", "Reading and writing alone, ms"], rows);
  const share = Math.max(...rows.map(([, whole, alone]) => alone / whole));
  targets([["The files' largest share of a run", share, "at most", 0.5]]);
}

async function copy(input: string, output: string): Promise<void> {
  const source = await openSource(input);
  const sink = await openSink(output, source);
  await sink.expect({ ...source.shape, form: "bytes", errorBound: 0 });
  let frames = 0;
  for await (const picture of source.pictures()) {
    await sink.write(picture.frame, picture);
    frames++;
  }
  strictEqual(frames, source.frameCount);
  await sink.commit();
  await Promise.all([sink.close(), source.close()]);
}
