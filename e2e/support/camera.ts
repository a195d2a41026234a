import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Video keeps luma within 16..235, and Chromium stretches that back to 0..255. */
const toLuma = (grey) => 16 + Math.round((grey * 219) / 255);

function y4m(frames) {
  const [{ width, height }] = frames;
  const noColour = Buffer.alloc((width * height) / 2, 128);
  return Buffer.concat([
    Buffer.from(`YUV4MPEG2 W${width} H${height} F10:1 Ip A1:1 C420jpeg\n`),
    ...frames.flatMap(({ data }) => [Buffer.from("FRAME\n"), data.map(toLuma), noColour]),
  ]);
}

/** Extends `test` with a Chromium whose camera plays these grey frames in a loop. */
export function withCamera(test, frames) {
  async function launchOptions({ launchOptions }, use) {
    const folder = await mkdtemp(join(tmpdir(), "veilcast-camera-"));
    const clip = join(folder, "clip.y4m");
    await writeFile(clip, y4m(frames));
    const camera = [
      "--use-fake-device-for-media-stream",
      "--use-fake-ui-for-media-stream",
      `--use-file-for-fake-video-capture=${clip}`,
    ];
    await use({ ...launchOptions, args: [...launchOptions.args, ...camera] });
    await rm(folder, { recursive: true });
  }
  return test.extend({ launchOptions: [launchOptions, { scope: "worker" }] });
}
