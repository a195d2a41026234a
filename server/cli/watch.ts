import { watch as watchStream } from "../../web/sdk/index.ts";
import type { Info, Lane } from "../../web/sdk/types.ts";
import type { EngineName } from "../index.ts";
import { reportReconnection } from "./errors.ts";
import { readKey } from "./key-file.ts";
import { openSink } from "./media/index.ts";
import { counted } from "./report.ts";
import { readTokens } from "./tokens.ts";

export interface WatchOptions {
  stream: string;
  pipeline: string;
  output: string;
  key: string;
  server: string;
  tokenFile?: string;
  engine?: EngineName;
  lane?: Lane;
  format?: string;
  frames?: number;
  rate: number;
}

/** `veilcast watch`: records a stream until it ends, and keeps what came if anything stops it. */
export async function watch(options: WatchOptions, signal: AbortSignal): Promise<void> {
  const { stream, pipeline, output, engine, lane, frames: frameCount } = options;
  const [key, [token]] = await Promise.all([readKey(options.key), readTokens(options.tokenFile)]);
  const clip = { frameRate: options.rate, ...(frameCount === 1 && { frameCount }) };
  const sink = await openSink(output, clip, options.format);
  let [count, format] = [0, ""];
  const record = async (): Promise<void> => {
    const how = { stream, key, pipeline, engine, lane, token, signal };
    const viewer = await watchStream(options.server, { ...how, onReconnect: reportReconnection });
    console.error(`Cameras can publish to ${viewer.link}`);
    try {
      for await (const frame of viewer) {
        const { result, errorBound } = viewer.info as Info;
        const size = `${frame.width}×${frame.height}×${frame.channels}`;
        if (count === 0) await sink.expect({ ...result, errorBound });
        else if (size !== format) throw new Error(`the frames changed from ${format} to ${size}`);
        format = size;
        await sink.write(frame);
        if (++count === frameCount) break;
      }
    } finally {
      await viewer.close();
    }
  };
  try {
    const [outcome] = await Promise.allSettled([record()]);
    if (count > 0) {
      await sink.commit();
      console.error(`Wrote ${counted(count, "frame")}.`);
    }
    if (outcome.status === "rejected" && !(signal.aborted && count > 0)) throw outcome.reason;
    if (count === 0) throw new Error("the stream ended with no frame");
  } finally {
    await sink.close();
  }
}
