import { once } from "node:events";
import { defaultEngine, type EngineName, engineNames, offeredEngines } from "../engines/offered.ts";
import { listen } from "./listen.ts";
import { loadPipelines } from "./pipelines-file.ts";

export interface ServeOptions {
  port: number;
  host: string;
  engine?: EngineName;
  workers?: number;
  pipelines?: string;
  allowOrigin?: string[];
}

/** `veilcast serve`: serves until the signal aborts. */
export async function serve(options: ServeOptions, signal: AbortSignal): Promise<void> {
  const { host, port, engine, workers, allowOrigin: allowOrigins } = options;
  const pipelines = await loadPipelines(options.pipelines);
  const server = await listen({ host, port }, { engine, workers, pipelines, allowOrigins });
  if (!signal.aborted) {
    console.log(`Veilcast is serving at ${server.url}`);
    void suggestEngine(engine ?? defaultEngine);
    await once(signal, "abort");
  }
  await server.close();
}

async function suggestEngine(chosen: EngineName): Promise<void> {
  const fastest = (await offeredEngines()).at(-1);
  if (!fastest || engineNames.indexOf(fastest.name) <= engineNames.indexOf(chosen)) return;
  console.log(
    `A faster engine than ${chosen} runs here: --engine ${fastest.name} (${fastest.description})`,
  );
}
