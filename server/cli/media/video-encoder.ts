import { createReadStream } from "node:fs";
import { fitAlpha, withAlpha } from "./alpha.ts";
import { explained, fileUrl, inputArguments, start } from "./ffmpeg.ts";
import { createRawClip } from "./raw-clip.ts";
import { createScratch } from "./scratch.ts";
import { DEFAULT_FRAME_RATE, TICKS_PER_SECOND, toFraction } from "./timing.ts";
import type { Clip, Encoder, ResultFormat } from "./types.ts";
import type { VideoFormat } from "./video-formats.ts";

/**
 * Frames wait uncompressed in `folder` until the last has come. An encoder that ran beside the
 * connection would hold it back, or break it off, in ways that depend on the decrypted pictures.
 */
export async function createVideoEncoder(
  format: VideoFormat,
  result: ResultFormat,
  clip: Clip,
  folder: string,
): Promise<Encoder> {
  const times = format.isSteady ? undefined : clip.times;
  const tickRate = toFraction(times ? TICKS_PER_SECOND : (clip.frameRate ?? DEFAULT_FRAME_RATE));
  const takesAlpha = format.holdsAlpha && result.channels % 2 === 1;
  const scratch = createScratch(folder);
  const frames = createRawClip(scratch.pathOf("frames"), tickRate);
  const output = scratch.pathOf("output");

  async function encode(extra: string[], signal?: AbortSignal): Promise<void> {
    frames.close();
    const aspect = toFraction(clip.pixelAspect ?? 1).join("/");
    const args = [
      ...frames.input,
      ...soundArguments(format, clip),
      ...["-vf", `setsar=${aspect}:max=65535,${format.filters(result, clip)}`],
      ...["-fps_mode", "passthrough", "-enc_time_base:v", tickRate.toReversed().join(":")],
      ...(times ? endingArguments(format, times) : []),
      ...format.options.split(" "),
      ...[...extra, "-y", fileUrl(output)],
    ];
    await start("ffmpeg", args, signal).finished().catch(explained("ffmpeg cannot encode it"));
  }

  function close(): void {
    frames.close();
    scratch.remove();
  }

  try {
    // A trial on one black frame, so that a missing encoder shows now and not after the run.
    frames.add(
      { ...result, data: new Uint8Array(result.width * result.height * result.channels) },
      0,
    );
    await encode(["-t", "0.2"]);
  } catch (error) {
    close();
    throw error;
  }

  let count = 0;
  return {
    add(processed, original) {
      const frame = withAlpha(processed, takesAlpha ? fitAlpha(original, result) : undefined);
      frames.add(frame, times ? Math.round(times[count] * TICKS_PER_SECOND) : count);
      count++;
      return [];
    },
    async *finish(signal) {
      await encode([], signal);
      yield* createReadStream(output, { highWaterMark: 2 ** 20 });
    },
    close,
  };
}

function soundArguments(format: VideoFormat, { sound }: Clip): string[] {
  if (!sound || !format.sound) return [];
  const { keeps, encoder, layouts } = format.sound;
  // A microsecond off, or ffmpeg 5 takes it for its own offset and moves late sound to the start.
  const offset = (1e-6 - sound.start).toFixed(6);
  return [
    ...["-copyts", "-itsoffset", offset, ...inputArguments(sound.path)],
    ...["-map_metadata", "-1", "-map_chapters", "-1", "-map", "0:v"],
    ...sound.tracks.flatMap(({ index, codec }, n) => [
      ...["-map", `1:${index}`],
      ...[`-c:a:${n}`, keeps.test(codec) ? "copy" : encoder],
      ...(layouts && !keeps.test(codec)
        ? [`-filter:a:${n}`, `aformat=channel_layouts=${layouts}`]
        : []),
    ]),
  ];
}

/** Frames that come unevenly each last until the next, so the last one's length must be told. */
function endingArguments(format: VideoFormat, times: readonly number[]): string[] {
  const last = times.length - 2;
  const seconds = (times[last + 1] - times[last]).toFixed(6);
  if (format.lastDelayOption) return [format.lastDelayOption, seconds];
  // As a share of its start, since ffmpeg 5 mistakes the unit of time here.
  const share = (times[last + 1] / times[last] - 1).toFixed(12);
  return ["-bf", "0", "-bsf:v", `setts=duration='if(eq(N,${last}),PTS*${share},DURATION)'`];
}
