import { connect } from "../../web/sdk/index.ts";
import type { Backend, Lane } from "../../web/sdk/types.ts";
import type { EngineName } from "../index.ts";
import { listen, type RunningServer } from "./listen.ts";
import { askOutline } from "./outline.ts";
import { loadPipelines } from "./pipelines-file.ts";
import { processFile } from "./process-file.ts";
import { summarise } from "./report.ts";

export interface RunOptions {
  pipeline: string;
  input: string;
  with?: string[];
  output: string;
  server?: string;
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
  const choices = { pipeline, lane, clientAided };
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
      },
    );
    return embedded.url;
  }

  try {
    const report = await processFile({
      inputs: [input, ...(options.with ?? [])],
      output,
      signal,
      progressStream: process.stderr,
      outline: async (load) => askOutline(await serverUrl(), { ...load, ...choices }, { signal }),
      connect: async (load) =>
        connect(await serverUrl(), { ...load, ...choices, backend, engine, signal }),
    });
    if (options.json) console.log(JSON.stringify(report));
    else if (process.stderr.isTTY) console.error(summarise(report, output));
  } finally {
    await embedded?.close();
  }
}
