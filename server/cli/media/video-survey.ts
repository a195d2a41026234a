/** What ffprobe says of a video, and what decoding all of it shows. */
import { text } from "node:stream/consumers";
import { checkShape } from "../../../web/sdk/protocol/limits.ts";
import { ByteReader } from "./byte-reader.ts";
import { explained, inputArguments, start } from "./ffmpeg.ts";
import { parseRatio, TICKS_PER_SECOND, timingOf } from "./timing.ts";
import { checkWhole } from "./truncation.ts";
import type { Clip, Shape } from "./types.ts";

export interface Survey {
  clip: Clip & { frameCount: number };
  shape: Shape;
  hasAlpha: boolean;
  /** ffmpeg's arguments that decode each frame once, upright. */
  decoding: string[];
}

interface Stream {
  index: number;
  codec_type: string;
  codec_name: string;
  width: number;
  height: number;
  pix_fmt?: string;
  sample_fmt?: string;
  color_space?: string;
  color_primaries?: string;
  color_transfer?: string;
  r_frame_rate: string;
  start_time?: string;
  nb_frames?: string;
  disposition: { attached_pic: number; dependent?: number };
}

interface Probe {
  streams: Stream[];
  format: { format_name: string; duration?: string };
}

interface Scan {
  width: number;
  height: number;
  pixelAspect?: number;
  /** The second at which each frame starts, and then the last one's end. */
  moments: number[];
  /** Of the picture or the sound, whichever is later. */
  end: number;
}

const GREY = /^(gray|ya\d|mono)/;
const RGB = /^(a?rgb|a?bgr|[0x]2?(rgb|bgr)|gbr|pal8|bayer)/;
const WITH_ALPHA = /^(yuva|ya\d|rgba|bgra|argb|abgr|gbrap|pal8)/;
const MAX_LINE_BYTES = 4096;

export async function surveyVideo(path: string, signal?: AbortSignal): Promise<Survey> {
  const { streams, format } = await probe(path, signal);
  const video = chooseVideo({ streams, format });
  checkWhole(path, format.format_name.split(",")[0]);
  const pixelFormat = video.pix_fmt ?? "";
  const channels = GREY.test(pixelFormat) ? 1 : 3;
  if (video.width > 0) checkShape({ width: video.width, height: video.height, channels });

  const decoding = [
    ...inputArguments(path),
    "-map",
    `0:${video.index}`,
    "-fps_mode",
    "passthrough",
  ];
  // A track that ffmpeg cannot decode, such as a phone's spatial sound, has no sample format.
  const tracks = streams
    .filter(({ sample_fmt }) => sample_fmt)
    .map(({ index, codec_name }) => ({ index, codec: codec_name }));
  const everything = [...decoding, ...tracks.flatMap(({ index }) => ["-map", `0:${index}`])];
  const scanned = await scan(everything, signal).catch(explained("it is damaged or truncated"));
  const { width, height, pixelAspect, moments } = scanned;
  checkShape({ width, height, channels });
  if (format.format_name === "flv") checkDuration(format, scanned);

  const frameCount = moments.length - 1;
  const isStill = frameCount === 1 && /^image2$|_pipe$/.test(format.format_name);
  const clip = {
    ...(isStill ? {} : timingOf(moments, parseRatio(video.r_frame_rate))),
    frameCount,
    pixelAspect,
    colour: channels === 1 || RGB.test(pixelFormat) ? undefined : colourOf(video),
    sound: tracks.length > 0 ? { path, tracks, start: Number(video.start_time ?? 0) } : undefined,
  };
  return {
    clip,
    shape: { width, height, channels },
    hasAlpha: WITH_ALPHA.test(pixelFormat),
    decoding,
  };
}

async function probe(path: string, signal?: AbortSignal): Promise<Probe> {
  const args = ["-show_streams", "-show_format", "-of", "json", ...inputArguments(path)];
  const ffprobe = start("ffprobe", args, signal);
  const [json] = await Promise.all([text(ffprobe.output), ffprobe.finished()]).catch(
    explained("it is damaged or truncated, or is not an image or a video"),
  );
  return JSON.parse(json);
}

function chooseVideo({ streams, format }: Probe): Stream {
  const videos = streams.filter((s) => s.codec_type === "video" && !s.disposition.attached_pic);
  // ffmpeg offers to draw any text file as a terminal would.
  if (videos.length === 0 || format.format_name === "tty") throw new Error("it holds no video");
  // A cover picture can come before the moving ones.
  const video = videos.find(({ nb_frames }) => nb_frames !== "1") ?? videos[0];
  if (video.disposition.dependent) {
    throw new Error("it is stored in tiles, as HEIC photos are; convert it to JPEG or PNG");
  }
  return video;
}

function colourOf({ color_space, color_primaries, color_transfer }: Stream): Clip["colour"] {
  const [matrix, primaries, transfer] = [color_space, color_primaries, color_transfer].map(
    (name) => (name === "unknown" || name === "reserved" ? undefined : name),
  );
  return { matrix, primaries, transfer };
}

/** Decodes every frame and all the sound, which is quick beside encrypting, and lists the times. */
async function scan(decoding: string[], signal?: AbortSignal): Promise<Scan> {
  const listing = `-c:v wrapped_avframe -enc_time_base:v 1:${TICKS_PER_SECOND} -f framecrc -`;
  const ffmpeg = start("ffmpeg", ["-xerror", ...decoding, ...listing.split(" ")], signal);
  const reader = new ByteReader(ffmpeg.output);
  const header = new Map<string, string>();
  const moments: number[] = [];
  let [videoEnd, end] = [0, 0];
  for (
    let line = await reader.readLine(MAX_LINE_BYTES);
    line;
    line = await reader.readLine(MAX_LINE_BYTES)
  ) {
    if (line.startsWith("#")) {
      header.set(...(line.trim().split(": ") as [string, string]));
      continue;
    }
    const [stream, , ticks, duration] = line.split(",").map(Number);
    const tick = parseRatio(header.get(`#tb ${stream}`)) ?? 0;
    end = Math.max(end, (ticks + duration) * tick);
    if (stream > 0) continue;
    moments.push(ticks * tick);
    videoEnd = (ticks + duration) * tick;
  }
  await ffmpeg.finished();
  if (moments.length === 0) throw new Error("it has no frames");
  const [width, height] = (header.get("#dimensions 0") ?? "").split("x").map(Number);
  const pixelAspect = parseRatio(header.get("#sar 0"));
  return { width, height, pixelAspect, moments: [...moments, videoEnd], end };
}

/** FLV has no framing to check, but it states its length. */
function checkDuration({ duration }: Probe["format"], { end }: Scan): void {
  // Frames that are stored out of order shift the times a little.
  const slackSeconds = 0.25;
  if (Number(duration) - end > slackSeconds) {
    throw new Error(
      `it is truncated: it holds ${end.toFixed(1)} of its ${Number(duration).toFixed(1)} seconds`,
    );
  }
}
