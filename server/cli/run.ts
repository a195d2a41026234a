import { connect } from "../../web/sdk/index.ts";
import type { Backend, Lane } from "../../web/sdk/types.ts";
import type { EngineName } from "../index.ts";
import { listen, type RunningServer } from "./listen.ts";
import { processFile } from "./process-file.ts";
import { summarise } from "./report.ts";

export interface RunOptions {
  pipeline: string;
  input: string;
  output: string;
  server?: string;
  engine?: EngineName;
  lane?: Lane;
  backend?: Backend;
  json?: boolean;
}

/** `veilcast run`: processes one file, on an embedded server unless given another. */
export async function run(options: RunOptions, signal: AbortSignal): Promise<void> {
  const { pipeline, input, output, engine, lane, backend } = options;
  let embedded: RunningServer | undefined;

  async function startEmbedded(): Promise<string> {
    // A file never leaves the server idle, so masks made ahead would only be left over at the end.
    const settings = { engine, prepareAhead: false, logLevel: "silent" };
    embedded = await listen({ host: "127.0.0.1", port: 0 }, settings);
    return embedded.url;
  }

  try {
    const report = await processFile({
      input,
      output,
      signal,
      progressStream: process.stderr,
      async connect(job) {
        const url = options.server ?? (await startEmbedded());

        return connect(url, { ...job, pipeline, lane, backend, signal });
      },
    });
    if (options.json) console.log(JSON.stringify(report));
    else if (process.stderr.isTTY) console.error(summarise(report, output));
  } finally {
    await embedded?.close();
  }
}
