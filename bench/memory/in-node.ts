// A process for one workload, since Wasm memory never shrinks. It needs --expose-gc.
import { setTimeout as sleep } from "node:timers/promises";
import { type Reading, readingsOf } from "./workloads.ts";

const [name, server] = process.argv.slice(2);

async function read(): Promise<Reading> {
  // Finalisers run, and array buffers are swept, between collections.
  for (let pass = 0; pass < 3; pass++) {
    gc?.();
    await sleep(100);
  }
  // `external` counts array buffers and Wasm memory.
  const { heapUsed, external, rss } = process.memoryUsage();
  return { held: heapUsed + external, resident: rss };
}

console.log(JSON.stringify(await readingsOf(name, server, read)));
