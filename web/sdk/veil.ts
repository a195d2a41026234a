import { batchesOf, snapshot } from "./batches.ts";
import { Client } from "./client.ts";
import { VeilcastError } from "./errors.ts";
import { checkShape, type Shape } from "./protocol/limits.ts";
import type { JobOrder } from "./session/host.ts";
import type { ConnectOptions, Info, Job, Veil } from "./types.ts";

const RECONNECT_MS = 60_000;

/** Connects to a server, and sends the evaluation keys that the job needs and the server lacks. */
export async function connect(server: string | URL, options: ConnectOptions): Promise<Veil> {
  const { reconnectMs = RECONNECT_MS } = options;
  let order = orderOf(options);
  const client = new Client(server, order, { ...options, reconnectMs });
  await client.ready;
  const veil: Veil = {
    get info() {
      return client.info as Info;
    },
    process: async (input, options) =>
      (await client.send([snapshot(input, shapeOf(order))], options))[0],
    stream: (inputs, options) =>
      client.sendAll(
        (left) => batchesOf(inputs, () => ({ ...shapeOf(order), batch: veil.info.batch }), left),
        options,
      ),
    async configure(job, options) {
      options?.signal?.throwIfAborted();
      const [before, next] = [order, orderOf(job)];
      // Pictures that follow this call take the new size, as frames do.
      order = next;
      const configured = client.call((host) => host.configure(next));
      configured.catch(() => {
        if (order === next) order = before;
      });
      await client.call(() => configured, options);
    },
    sendKeys: (options) => client.call((host) => host.sendKeys(), options),
    close: () => client.close(),
  };
  return veil;
}

function shapeOf({ width, height, channels = 1 }: Job): Shape {
  return { width, height, channels };
}

/** The job alone, since options also hold functions, which cannot go to a worker. */
function orderOf({
  pipeline,
  width,
  height,
  channels = 1,
  lane,
  batch,
  range,
  clientAided,
  publicKey,
}: Job): JobOrder {
  if (typeof pipeline !== "string") {
    throw new VeilcastError("bad-argument", "The pipeline must be given by name.");
  }
  if (batch !== undefined && !(Number.isSafeInteger(batch) && batch > 0)) {
    throw new VeilcastError("bad-argument", "The batch must be a positive whole number.");
  }
  checkShape({ width, height, channels });
  return {
    type: "job",
    pipeline,
    width,
    height,
    channels,
    lane,
    batch,
    range: range && [range[0], range[1]],
    clientAided: clientAided === true || undefined,
    publicKey: publicKey === true || undefined,
  };
}
