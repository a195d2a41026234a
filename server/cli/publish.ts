import { setTimeout as sleep } from "node:timers/promises";
import { publish as publishTo, readLink } from "../../web/sdk/index.ts";
import type { Frame } from "../../web/sdk/types.ts";
import { reportReconnection } from "./errors.ts";
import { openSource, type Source } from "./media/index.ts";
import { addFrame, counted, emptyTotals, formatBytes } from "./report.ts";
import { readTokens } from "./tokens.ts";

export interface PublishOptions {
  link: string;
  path: string;
  input?: number;
  server?: string;
  tokenFile?: string;
}

/** `veilcast publish`: sends a file's frames to a stream, with the owner's public key alone. */
export async function publish(options: PublishOptions, signal: AbortSignal): Promise<void> {
  const { link, path, input, server } = options;
  const [named, [token]] = [readLink(link), await readTokens(options.tokenFile)];
  const source = await openSource(path, signal);
  try {
    console.error(`Waiting for the stream's viewer at ${server ?? named.server}`);
    const how = { ...source.shape, range: source.range, input, server, token, signal };
    const camera = await publishTo(link, { ...how, onReconnect: reportReconnection });
    const totals = emptyTotals();
    await camera
      .stream(paced(source, signal), { onFrame: (stats) => addFrame(totals, stats) })
      .finally(() => camera.close());
    console.error(`Sent ${counted(totals.frames, "frame")} in ${formatBytes(totals.bytesUp)}.`);
  } finally {
    await source.close();
  }
}

/** No faster than a camera would have taken them. */
async function* paced(source: Source, signal: AbortSignal): AsyncGenerator<Frame> {
  let due = 0;
  for await (const { frame } of source.pictures()) {
    due = Math.max(due, performance.now());
    await sleep(Math.max(0, due - performance.now()), undefined, { signal });
    due += source.frameRate ? 1000 / source.frameRate : 0;
    yield frame;
  }
}
