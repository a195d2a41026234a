import { Client, type ClientOptions } from "../client.ts";
import type { SecretKey } from "../core.ts";
import { VeilcastError } from "../errors.ts";
import type { Batch, WatchOrder } from "../session/host.ts";
import type { Abortable, Info, Job, ProcessedFrame } from "../types.ts";
import { linkTo } from "./link.ts";

export interface WatchOptions
  extends Pick<Job, "pipeline" | "lane">,
    Omit<ClientOptions, "onCiphertext" | "onBank"> {
  /** A name of your choice. Under another key, the same name is another stream. */
  stream: string;
  key: SecretKey;
}

/** A stream's results. They wait for a camera, and end when the last camera has closed. */
export interface Viewer extends AsyncIterable<ProcessedFrame> {
  /** For cameras. It is the same every time for one key, stream and server. */
  readonly link: string;
  /** Nothing until a camera has come, since that sets the frame size. */
  readonly info: Info | undefined;
  /** The same as iterating the viewer, with a signal. */
  frames(options?: Abortable): AsyncGenerator<ProcessedFrame>;
  close(): Promise<void>;
}

/** Has the server run a pipeline on what cameras publish to a stream of yours. */
export function watch(server: string | URL, options: WatchOptions): Promise<Viewer> {
  return watchAs(server, options, { publicKey: true, late: "hold" });
}

export async function watchAs(
  server: string | URL,
  options: WatchOptions,
  manner: Pick<WatchOrder, "publicKey" | "late" | "except">,
): Promise<Viewer> {
  const { stream, key, pipeline, lane, reconnectMs = Number.POSITIVE_INFINITY } = options;
  const link = linkTo(server, stream, key);
  const order = { type: "watch", stream, pipeline, lane, ...manner } as const;
  const client = new Client(server, order, { ...options, reconnectMs });
  await client.admitted;

  async function* frames(options?: Abortable): AsyncGenerator<ProcessedFrame> {
    try {
      await client.call(() => client.ready, options);
      yield* client.sendAll(moments, options);
    } catch (error) {
      if (!(error instanceof VeilcastError && ["ended", "closed"].includes(error.code)))
        throw error;
    }
  }

  return {
    link,
    get info() {
      return client.info;
    },
    frames,
    [Symbol.asyncIterator]: () => frames(),
    close: () => client.close(),
  };
}

function* moments(): Generator<Batch> {
  for (;;) yield [[]];
}
