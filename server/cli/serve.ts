import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createSecureContext } from "node:tls";
import { defaultEngine, type EngineName, engineNames, offeredEngines } from "../engines/offered.ts";
import type { Limits, ServerOptions } from "../index.ts";
import { LIMITS } from "../service/limits.ts";
import { failure, GRACE_MS } from "./errors.ts";
import { listen } from "./listen.ts";
import { loadPipelines } from "./pipelines-file.ts";
import { readTokens } from "./tokens.ts";

export interface ServeOptions {
  port: number;
  host: string;
  engine?: EngineName;
  workers?: number;
  queue?: string;
  pipelines?: string;
  allowOrigin?: string[];
  tokenFile?: string;
  tlsCert?: string;
  tlsKey?: string;
  keyStore?: string;
  limit?: Partial<Limits>;
  logLevel?: string;
}

/** `veilcast serve`: serves until the signal aborts. */
export async function serve(options: ServeOptions, signal: AbortSignal): Promise<void> {
  const { host, port, engine, workers, queue, logLevel } = options;
  const server = await listen(
    { host, port },
    {
      engine,
      workers,
      queue,
      logLevel,
      pipelines: await loadPipelines(options.pipelines),
      allowOrigins: options.allowOrigin,
      tokens: await readTokens(options.tokenFile),
      tls: await readTls(options),
      keyFolder: options.keyStore,
      limits: options.limit,
    },
  );
  if (!signal.aborted) {
    console.log(`Veilcast is serving at ${server.url}`);
    if (queue === undefined) void suggestEngine(engine ?? defaultEngine);
    await once(signal, "abort");
  }
  // An engine that is still being installed must not hold the exit up.
  const patience = (options.limit?.drainMs ?? LIMITS.drainMs) + GRACE_MS;
  setTimeout(() => process.exit(1), patience).unref();
  await server.close();
}

async function readTls({ tlsCert, tlsKey }: ServeOptions): Promise<ServerOptions["tls"]> {
  if (!tlsCert && !tlsKey) return undefined;
  if (!tlsCert || !tlsKey) throw new Error("--tls-cert and --tls-key go together");
  const [cert, key] = await Promise.all(
    [tlsCert, tlsKey].map((path) => readFile(path).catch(failure(`cannot read ${path}`))),
  );
  try {
    createSecureContext({ cert, key });
    return { cert, key };
  } catch (error) {
    return failure(`cannot use ${tlsCert} with ${tlsKey}`)(error);
  }
}

async function suggestEngine(chosen: EngineName): Promise<void> {
  const fastest = (await offeredEngines()).at(-1);
  if (!fastest || engineNames.indexOf(fastest.name) <= engineNames.indexOf(chosen)) return;
  console.log(
    `A faster engine than ${chosen} runs here: --engine ${fastest.name} (${fastest.description})`,
  );
}
