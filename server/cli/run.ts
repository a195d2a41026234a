import { setFlagsFromString } from "node:v8";
import { connect } from "../../web/sdk/index.ts";
import type { Backend, Lane } from "../../web/sdk/types.ts";
import type { EngineName } from "../index.ts";
import { reportReconnection } from "./errors.ts";
import { readKey } from "./key-file.ts";
import { listen, type RunningServer } from "./listen.ts";
import { STANDARD_STREAM } from "./media/index.ts";
import { askOutline } from "./outline.ts";
import { loadPipelines } from "./pipelines-file.ts";
import { processFile } from "./process-file.ts";
import { summarise } from "./report.ts";
import { readTokens } from "./tokens.ts";

export interface RunOptions {
  pipeline: string;
  input: string;
  with?: string[];
  output: string;
  format?: string;
  key?: string;
  server?: string;
  tokenFile?: string;
  engine?: EngineName;
  pipelines?: string;
  lane?: Lane;
  clientAided?: boolean;
  backend?: Backend;
  json?: boolean;
}

/** `veilcast run`: processes one file, on an embedded server unless given another. */
export async function run(options: RunOptions, signal: AbortSignal): Promise<void> {
  const { pipeline, input, output, engine, lane, clientAided, backend } = options;
  // Each frame's buffers would otherwise start a full collection, which costs a third of a run.
  setFlagsFromString("--heap-growing-percent=700");
  const choices = { pipeline, lane, clientAided };
  if (options.json && output === STANDARD_STREAM)
    throw new Error("--json and the output cannot share standard output");
  const key = options.key === undefined ? undefined : await readKey(options.key);
  const [token] = options.server ? await readTokens(options.tokenFile) : [];
  const how = { backend, engine, key, token, signal, onReconnect: reportReconnection };
  let embedded: RunningServer | undefined;

  async function serverUrl(): Promise<string> {
    if (options.server) return options.server;
    embedded ??= await listen(
      { host: "127.0.0.1", port: 0 },
      {
        engine,
        pipelines: await loadPipelines(options.pipelines),
        // A file never leaves the server idle, so masks made ahead would only be left over.
        prepareAhead: false,
        logLevel: "silent",
        // Its one client has left by the time that it closes.
        limits: { drainMs: 0 },
      },
    );
    return embedded.url;
  }

  try {
    const report = await processFile({
      inputs: [input, ...(options.with ?? [])],
      output,
      format: options.format,
      signal,
      progressStream: process.stderr,
      outline: async (load) => askOutline(await serverUrl(), { ...load, ...choices }, how),
      connect: async (load) => connect(await serverUrl(), { ...load, ...choices, ...how }),
    });
    if (options.json) console.log(JSON.stringify(report));
    else if (process.stderr.isTTY) console.error(summarise(report, output));
  } finally {
    await embedded?.close();
  }
}
