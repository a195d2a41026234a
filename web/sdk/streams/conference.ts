import { randomCredential } from "../credentials.ts";
import { VeilcastError } from "../errors.ts";
import type { Abortable, Frame, FrameStats } from "../types.ts";
import { publishAs } from "./camera.ts";
import { readLink } from "./link.ts";
import { type WatchOptions, watchAs } from "./viewer.ts";

/** 110 ms at 48 kHz. A reply's c1 has one size, so a shorter chunk would take more bandwidth. */
export const CHUNK_SAMPLES = 5280;
/** A sum of whole samples would need more bits than the wire prime has, so bytes travel apart. */
const SHAPE = { width: CHUNK_SAMPLES, height: 2, channels: 1 };
const BYTE = [-128, 128] as const;

export type ConferenceOptions = Omit<WatchOptions, "pipeline" | "lane" | "engine" | "backend">;

/** Mono 16-bit audio, at a rate that the members agree on. */
export interface Conference {
  /** Sends chunks of any length, and resolves when the server has taken the last. */
  speak(
    audio: Iterable<Int16Array> | AsyncIterable<Int16Array>,
    options?: Abortable & { onChunk?(stats: FrameStats): void },
  ): Promise<void>;
  /** The exact sum of everyone else, clamped to 16 bits. */
  listen(options?: Abortable): AsyncGenerator<{ samples: Int16Array; stats: FrameStats }>;
  close(): Promise<void>;
}

/** Joins a conference, all of whose members share one secret key. */
export async function joinConference(
  server: string | URL,
  options: ConferenceOptions,
): Promise<Conference> {
  const publisher = randomCredential();
  const viewer = await watchAs(
    server,
    { ...options, pipeline: "conference" },
    { publicKey: false, late: "blank", except: publisher },
  );
  const microphone = await publishAs(
    server,
    { ...options, ...SHAPE, range: BYTE },
    { grant: readLink(viewer.link).grant, publisher },
  ).catch(async (error) => {
    await viewer.close();
    throw error;
  });
  return {
    speak: (audio, { signal, onChunk } = {}) =>
      microphone.stream(framesOf(audio), { signal, onFrame: onChunk }),
    async *listen(options) {
      for await (const { values, stats } of viewer.frames(options)) {
        if (values?.length !== 2 * CHUNK_SAMPLES)
          throw new VeilcastError("bad-message", "The server's conference gives another size.");
        yield { samples: joined(values), stats };
      }
    },
    async close() {
      await Promise.all([microphone.close(), viewer.close()]);
    },
  };
}

/** The last frame is filled up with silence. */
async function* framesOf(
  audio: Iterable<Int16Array> | AsyncIterable<Int16Array>,
): AsyncGenerator<Frame> {
  const frame = { ...SHAPE, data: new Float32Array(2 * CHUNK_SAMPLES) };
  let filled = 0;
  for await (const chunk of audio) {
    if (Object.prototype.toString.call(chunk) !== "[object Int16Array]")
      throw new VeilcastError("bad-frame", "Audio must come as Int16Arrays.");
    for (const sample of chunk.slice()) {
      const high = (sample + 128) >> 8;
      frame.data[filled] = high;
      frame.data[CHUNK_SAMPLES + filled] = sample - 256 * high;
      if (++filled < CHUNK_SAMPLES) continue;
      yield frame;
      filled = 0;
      frame.data.fill(0);
    }
  }
  if (filled > 0) yield frame;
}

function joined(bytes: Float64Array): Int16Array {
  return Int16Array.from({ length: CHUNK_SAMPLES }, (_, at) => {
    const sum = 256 * Math.round(bytes[at]) + Math.round(bytes[CHUNK_SAMPLES + at]);
    return Math.max(-32_768, Math.min(32_767, sum));
  });
}
