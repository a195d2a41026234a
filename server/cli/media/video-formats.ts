/** How ffmpeg is asked to write each kind of video. */
import { EXACT_SCALING } from "./ffmpeg.ts";
import type { Clip, Size } from "./types.ts";

export interface VideoFormat {
  /** ffmpeg's arguments, parted by spaces. */
  options: string;
  /** From grey or RGB to what the codec stores. */
  filters(size: Size, clip: Clip): string;
  /** Sound in a codec that `keeps` matches is copied, and any other goes through `encoder`. */
  sound?: { keeps: RegExp; encoder: string; layouts?: string };
  holdsAlpha?: boolean;
  /** Whether frames must come evenly. */
  isSteady?: boolean;
  /** Takes the last frame's seconds, for a container that ignores the frame's own word. */
  lastDelayOption?: string;
}

const H264 = "-c:v libx264 -crf 18 -preset veryfast";
const AAC = { keeps: /^(aac|mp3|e?ac3)$/, encoder: "aac" };
const MP4 = { ...h264("mp4 -movflags +faststart"), sound: AAC };
// A palette for each frame, since one for all would hold the whole clip in memory.
const PALETTE = "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1";

export const VIDEO_FORMATS = {
  mp4: MP4,
  m4v: MP4,
  mov: {
    ...h264("mov -movflags +faststart"),
    sound: { ...AAC, keeps: /^(aac|mp3|e?ac3|alac|pcm_s(16|24)[lb]e)$/ },
  },
  mkv: {
    ...h264("matroska"),
    sound: { ...AAC, keeps: /^(aac|mp[23]|e?ac3|alac|flac|opus|vorbis|dts|pcm_s(16|24)le)$/ },
  },
  ts: { ...h264("mpegts"), sound: AAC },
  avi: {
    ...h264("avi -bf 0"),
    sound: { keeps: /^(mp3|ac3|pcm_s16le)$/, encoder: "pcm_s16le" },
    isSteady: true,
  },
  webm: {
    options: "-f webm -c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 4 -row-mt 1",
    filters: (_, clip) => toYCbCr("yuv420p", clip),
    sound: { keeps: /^(opus|vorbis)$/, encoder: "libopus", layouts: "mono|stereo|5.1|7.1" },
  },
  // `offsetting` crops transparent borders, and can take visible pixels with them.
  gif: { options: "-f gif -gifflags -offsetting", filters: () => PALETTE, holdsAlpha: true },
  apng: {
    options: "-f apng -plays 0",
    filters: () => "null",
    lastDelayOption: "-final_delay",
    holdsAlpha: true,
  },
  webp: {
    options: "-f webp -c:v libwebp_anim -lossless 1 -compression_level 1 -quality 20 -loop 0",
    filters: () => "format=bgra",
    holdsAlpha: true,
  },
} satisfies Record<string, VideoFormat>;

function h264(container: string): VideoFormat {
  return {
    options: `-f ${container} ${H264}`,
    // 4:2:0 plays everywhere, but in H.264 it cannot have an odd side.
    filters: ({ width, height }, clip) =>
      toYCbCr(width % 2 || height % 2 ? "yuv444p" : "yuv420p", clip),
  };
}

const SRGB = { matrix: "bt709", primaries: "bt709", transfer: "iec61966-2-1" };
const MATRICES = /^(bt709|bt470bg|smpte170m|smpte240m|bt2020nc|fcc)$/;

/** Colours that came with no label leave with none, so that players guess alike for both. */
function toYCbCr(pixelFormat: string, { colour = SRGB }: Clip): string {
  const { primaries = "unknown", transfer = "unknown" } = colour;
  const matrix = colour.matrix?.match(MATRICES)?.[0];
  return (
    `scale=${EXACT_SCALING}:out_range=limited:out_color_matrix=${matrix ?? "bt601"},format=${pixelFormat},` +
    `setparams=range=limited:colorspace=${matrix ?? "unknown"}:color_primaries=${primaries}:color_trc=${transfer}`
  );
}
