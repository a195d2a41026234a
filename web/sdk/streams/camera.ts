import { batchesOf, snapshot } from "../batches.ts";
import { Client, type ClientOptions } from "../client.ts";
import { randomCredential } from "../credentials.ts";
import { VeilcastError } from "../errors.ts";
import { checkShape, MAX_INPUTS } from "../protocol/limits.ts";
import type { PublishOrder } from "../session/host.ts";
import type { Abortable, FrameStats, Input, Inputs, Job } from "../types.ts";
import { readLink } from "./link.ts";

export interface PublishOptions
  extends Pick<Job, "width" | "height" | "channels" | "range">,
    Omit<ClientOptions, "key" | "backend" | "engine" | "onProgress" | "onBank"> {
  /** Which of the pipeline's inputs to feed, from 0. Default: the lowest that is free. */
  input?: number;
  /** The server, in place of the one that the link names. */
  server?: string | URL;
}

/** It holds a public key, and can decrypt nothing. Frames wait while nobody watches. */
export interface Camera {
  /** Resolves once the server has taken the frame. */
  send(frame: Input, options?: Abortable): Promise<FrameStats>;
  /** Sends every frame, as fast as the viewer takes them. */
  stream(
    frames: Inputs,
    options?: Abortable & { onFrame?(stats: FrameStats): void },
  ): Promise<void>;
  close(): Promise<void>;
}

/** Resolves once the stream has a viewer, and its public key has matched the link's fingerprint. */
export async function publish(link: string | URL, options: PublishOptions): Promise<Camera> {
  const { server, grant, fingerprint } = readLink(link);
  const who = { grant, fingerprint, publisher: randomCredential() };
  // Such a link looks like one to its own origin, and would lead the token elsewhere.
  const leadsAway = new URL(server).origin !== new URL(link).origin;
  if (leadsAway && options.token !== undefined && options.server === undefined) {
    const message = `The link leads on to ${server}. To send the token there, name that server.`;
    throw new VeilcastError("bad-argument", message);
  }
  return publishAs(options.server ?? server, { ...options, key: undefined }, who);
}

export async function publishAs(
  server: string | URL,
  options: PublishOptions & Pick<ClientOptions, "key">,
  who: Pick<PublishOrder, "grant" | "fingerprint" | "publisher">,
): Promise<Camera> {
  const { width, height, channels = 1, input, range } = options;
  const shape = { width, height, channels };
  checkShape(shape);
  if (input !== undefined && !(Number.isInteger(input) && input >= 0 && input < MAX_INPUTS))
    throw new VeilcastError("bad-argument", `The input must be from 0 to ${MAX_INPUTS - 1}.`);
  const client = new Client(
    server,
    { type: "publish", ...who, ...shape, input, range: range && [range[0], range[1]] },
    { ...options, backend: "wasm", reconnectMs: options.reconnectMs ?? Number.POSITIVE_INFINITY },
  );
  await client.ready;
  return {
    send: async (frame, options) => (await client.send([snapshot(frame, shape)], options))[0].stats,
    async stream(frames, options) {
      const job = { ...shape, batch: 1 };
      const sent = client.sendAll((left) => batchesOf(frames, () => job, left), options);
      for await (const { stats } of sent) options?.onFrame?.(stats);
    },
    close: () => client.close(),
  };
}
