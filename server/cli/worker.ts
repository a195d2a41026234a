import { once } from "node:events";
import { pino } from "pino";
import { startEngine } from "../engines/index.ts";
import { defaultEngine, type EngineName } from "../engines/offered.ts";
import { QueueWorker } from "../engines/queue/worker.ts";
import { LIMITS } from "../service/limits.ts";

export interface WorkerOptions {
  queue: string;
  engine?: EngineName;
  workers?: number;
  logLevel: string;
}

/** `veilcast worker`: takes jobs until the signal aborts, and then finishes those that it has. */
export async function worker(options: WorkerOptions, signal: AbortSignal): Promise<void> {
  const { queue, engine = defaultEngine, workers, logLevel } = options;
  const log = pino({ level: logLevel }, process.stderr);
  // Jobs that are left go to other workers.
  const stopped = once(signal, "abort").then(() => {
    setTimeout(() => process.exit(1), LIMITS.drainMs).unref();
  });
  const running = await QueueWorker.start(queue, log, (scheme) =>
    startEngine(engine, scheme, workers, log),
  );
  const announce = (): void => console.log(`Veilcast's ${engine} engine is on the queue`);
  // A failure is in the log already.
  running.joined.then(announce, () => {});
  await (signal.aborted || stopped);
  await running.close();
}
