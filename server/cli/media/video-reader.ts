import { splitAlpha } from "./alpha.ts";
import { ByteReader } from "./byte-reader.ts";
import { EXACT_SCALING, PIXEL_FORMATS, type Running, start } from "./ffmpeg.ts";
import type { Source } from "./types.ts";
import { surveyVideo } from "./video-survey.ts";

/** Has ffmpeg decode a video to upright, full-range grey or RGB, with its alpha set aside. */
export async function openVideo(path: string, signal?: AbortSignal): Promise<Source> {
  const { clip, shape, hasAlpha, decoding } = await surveyVideo(path, signal);
  const channels = shape.channels + Number(hasAlpha);
  const frameBytes = shape.width * shape.height * channels;
  // Frames are numbered afresh, since a repeated time would be an error here.
  const filters = `settb=1,setpts=N,scale=${EXACT_SCALING}:out_range=full`;
  const raw = `-vf ${filters} -enc_time_base 1 -pix_fmt ${PIXEL_FORMATS[channels - 1]} -f rawvideo -`;
  let ffmpeg: Running | undefined;
  return {
    ...clip,
    shape,
    async *pictures() {
      ffmpeg = start("ffmpeg", [...decoding, ...raw.split(" ")], signal);
      const reader = new ByteReader(ffmpeg.output);
      let count = 0;
      for (; ; count++) {
        const pixels = await reader.read(frameBytes);
        if (pixels.length < frameBytes) break;
        yield splitAlpha(pixels, shape, hasAlpha);
      }
      await ffmpeg.finished();
      if (count !== clip.frameCount) throw new Error("it changed while being read");
    },
    close: async () => ffmpeg?.stop(),
  };
}
