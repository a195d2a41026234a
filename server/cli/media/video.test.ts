import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { ffmpegEnvironment } from "../../../scripts/tools/ffmpeg.ts";
import { formatLike } from "../testing/results.ts";
import { openSink, openSource } from "./index.ts";

const folder = fs.mkdtempSync(join(tmpdir(), "veilcast-video-"));
const home = process.cwd();

const ffmpeg = async (args, input = undefined) =>
  (
    await execa("ffmpeg", ["-v", "error", "-y", ...args.split(" ")], {
      input,
      encoding: "buffer",
      stripFinalNewline: false,
    })
  ).stdout;
const probe = async (args) =>
  JSON.parse((await execa("ffprobe", ["-v", "error", "-of", "json", ...args.split(" ")])).stdout);
const streamsOf = async (name) => (await probe(`-count_frames -show_streams ${name}`)).streams;

beforeAll(async () => {
  vi.stubEnv("PATH", (await ffmpegEnvironment()).PATH);
  process.chdir(folder);
  const sources = "-f lavfi -i testsrc=48x24:r=30000/1001:d=0.5 -f lavfi -i sine=d=0.5";
  await ffmpeg(`${sources} -vf setsar=4/3 -pix_fmt yuv420p -movflags faststart clip.mp4`);
});
afterAll(() => {
  process.chdir(home);
  fs.rmSync(folder, { recursive: true });
});

/** Copies a file as `identity` would, and gives what the pipeline got. */
async function copy(input, output, beforeCommit = () => {}) {
  const source = await openSource(input);
  const sink = await openSink(output, source);
  const pictures = [];
  try {
    await sink.expect(formatLike(source.shape));
    for await (const picture of source.pictures()) {
      pictures.push(picture);
      await sink.write(picture.frame, picture);
    }
    beforeCommit();
    await sink.commit();
    return pictures;
  } finally {
    await Promise.all([sink.close(), source.close()]);
  }
}

const near = (values, levels) =>
  values.map((value) => expect.closeTo(value, -Math.log10(2 * levels + 1)));

test.each([
  ["mov", "aac"],
  ["mkv", "aac"],
  ["ts", "aac"],
  ["webm", "opus"],
  ["avi", "pcm_s16le"],
  ["y4m", undefined],
])("%s keeps the frames, a fractional rate and the pixels' shape", async (extension, codec) => {
  await copy("clip.mp4", `out.${extension}`);
  const [video, sound] = await streamsOf(`out.${extension}`);
  expect(video).toMatchObject({
    nb_read_frames: "15",
    r_frame_rate: "30000/1001",
    sample_aspect_ratio: "4:3",
  });
  expect(sound?.codec_name).toBe(codec);
});

test("names stay names, a file can replace itself, and its sound is untouched", async () => {
  const hashSound = (path) => ffmpeg(`-i ${path} -map 0:a -c copy -f md5 -`);
  await copy("clip.mp4", "-x.mp4");
  await copy("-x.mp4", "Été %d 'a'.MP4");
  await copy("Été %d 'a'.MP4", "pipe:1.mp4");
  await copy("pipe:1.mp4", "pipe:1.mp4");
  expect(await hashSound("./pipe:1.mp4")).toEqual(await hashSound("clip.mp4"));
  expect(fs.readdirSync(".").filter((name) => name.startsWith("."))).toEqual([]);
});

test("sound that starts late stays late", async () => {
  await ffmpeg("-i clip.mp4 -itsoffset 0.3 -i clip.mp4 -map 0:v -map 1:a -c copy late.ts");
  await copy("late.ts", "late.mkv");
  const lag = ([video, sound]) => sound.start_time - video.start_time;
  expect(lag(await streamsOf("late.mkv"))).toBeCloseTo(lag(await streamsOf("late.ts")), 2);
});

test.each(["mp4", "gif", "apng"])("uneven frames keep their times in %s", async (extension) => {
  const uneven = "-vf setpts=N*N -fps_mode passthrough -final_delay 70";
  await ffmpeg(`-f lavfi -i testsrc=16x16:r=10:d=0.4 ${uneven} uneven.gif`);
  await copy("uneven.gif", `first.${extension}`);
  await copy(`first.${extension}`, "second.mkv");
  const { frames, format } = await probe("-show_frames -show_format second.mkv");
  expect(frames.map(({ pts_time }) => Number(pts_time))).toEqual([0, 0.1, 0.4, 0.9]);
  expect(Number(format.duration)).toBe(1.6);
});

test("a turned video of odd size comes upright, and is not turned again", async () => {
  const leftWhite = Buffer.from("\xff\0\0\0\0".repeat(3), "latin1");
  await ffmpeg("-f rawvideo -pix_fmt gray -s 5x3 -i - -c:v png flat.mov", leftWhite);
  await ffmpeg("-display_rotation -90 -i flat.mov -c copy turned.mov");
  const [{ frame }] = await copy("turned.mov", "upright.mp4");
  const topWhite = [255, 255, 255, ...Array(12).fill(0)];
  expect(frame).toEqual({ width: 3, height: 5, channels: 1, data: Uint8Array.from(topWhite) });
  expect(await streamsOf("upright.mp4")).toMatchObject([{ width: 3, height: 5 }]);
  expect([...(await ffmpeg("-i upright.mp4 -pix_fmt gray -f rawvideo -"))]).toEqual(
    near(topWhite, 12),
  );
});

// Each is RGB (200, 100, 50), worked out from the standards' formulas.
test.each([
  ["unknown", "tv", [123, 91, 175], [123, 91, 175]],
  ["bt709", "tv", [117, 96, 174], [117, 96, 174]],
  ["bt709", "pc", [118, 91, 180], [117, 96, 174]],
  ["bt2020nc", "tv", [122, 94, 174], [122, 94, 174]],
])("the matrix %s in %s range is decoded, and kept", async (matrix, range, stored, written) => {
  const planes = Uint8Array.from(stored.flatMap((level, n) => Array(n ? 64 : 256).fill(level)));
  const labels = `-vf setparams=colorspace=${matrix}:range=${range}`;
  await ffmpeg(`-f rawvideo -pix_fmt yuv420p -s 16x16 -i - ${labels} -c:v ffv1 colour.mkv`, planes);
  const [{ frame }] = await copy("colour.mkv", "colour.mp4");
  expect([...frame.data.subarray(0, 3)]).toEqual(near([200, 100, 50], 1));
  const [{ color_space = "unknown" }] = await streamsOf("colour.mp4");
  expect(color_space).toBe(matrix);
  const result = await ffmpeg("-i colour.mp4 -f rawvideo -");
  expect([result[0], result[256], result[320]]).toEqual(near(written, 1));
});

test.each(["apng", "webp", "gif"])("an animated PNG keeps its alpha in %s", async (extension) => {
  const pixels = Uint8Array.of(200, 100, 50, 255, 0, 0, 0, 0, 0, 0, 0, 0, 10, 20, 30, 255);
  await ffmpeg("-f rawvideo -pix_fmt rgba -s 2x1 -i - -f apng clear.png", pixels);
  await copy("clear.png", `clear.${extension}`);
  const [first, second] = await copy(`clear.${extension}`, "clear.json");
  expect([...first.alpha, ...second.alpha]).toEqual([255, 0, 0, 255]);
  expect([...first.frame.data.subarray(0, 3)]).toEqual([200, 100, 50]);
});

test("a viewer's results need no original, and come at 30 frames a second", async () => {
  const frame = { width: 2, height: 2, channels: 1, data: new Uint8Array(4) };
  const sink = await openSink("watched.mp4");
  onTestFinished(sink.close);
  await sink.expect({ ...frame, form: "bytes", errorBound: 0.5 });
  for (let n = 0; n < 3; n++) await sink.write(frame);
  await sink.commit();
  expect(await streamsOf("watched.mp4")).toMatchObject([
    { nb_read_frames: "3", avg_frame_rate: "30/1" },
  ]);
});

test.each(["mp4", "mkv", "avi", "flv", "wmv", "ogv", "gif", "apng"])(
  "a %s that is cut between two frames is refused",
  async (extension) => {
    const name = `cut.${extension}`;
    await ffmpeg(`-f lavfi -i testsrc=64x48:r=5:d=4 -g 1 -movflags faststart ${name}`);
    expect((await openSource(name)).frameCount).toBe(20);
    const { packets } = await probe(`-show_packets ${name}`);
    fs.truncateSync(name, Number(packets[14].pos));
    await expect(openSource(name)).rejects.toThrow(/^cannot read cut.\w+: it is .*truncated/);
  },
);

test("files that hold no video say so", async () => {
  await ffmpeg("-i clip.mp4 -vn -c copy sound.m4a");
  fs.writeFileSync("notes.txt", "Some words.\n".repeat(99));
  fs.writeFileSync("notes.mp4", "Some words.\n");
  await expect(openSource("sound.m4a")).rejects.toThrow("it holds no video");
  await expect(openSource("notes.txt")).rejects.toThrow("it holds no video");
  await expect(openSource("notes.mp4")).rejects.toThrow("or is not an image or a video");
});

test("a missing ffmpeg is named, and loses nothing even at the last step", async () => {
  const { PATH } = process.env;
  onTestFinished(() => void vi.stubEnv("PATH", PATH));
  fs.writeFileSync("kept.mp4", "precious");
  const before = fs.readdirSync(".");
  const missing = /: this format needs ff(mpeg|probe), which is not on the PATH/;
  await expect(copy("clip.mp4", "kept.mp4", () => vi.stubEnv("PATH", folder))).rejects.toThrow(
    missing,
  );
  await expect(openSource("clip.mp4")).rejects.toThrow(missing);
  const sink = await openSink("kept.mp4");
  await expect(sink.expect(formatLike({ width: 2, height: 2, channels: 1 }))).rejects.toThrow(
    missing,
  );
  await sink.close();
  expect(fs.readFileSync("kept.mp4", "utf8")).toBe("precious");
  expect(fs.readdirSync(".")).toEqual(before);
});
