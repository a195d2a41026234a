// A process for one workload, since Wasm memory never shrinks. It needs --expose-gc.
import { setTimeout as sleep } from "node:timers/promises";
import { readingsOf } from "./workloads.ts";

const [name, server] = process.argv.slice(2);

async function heldBytes(): Promise<number> {
  // Finalisers run between the two collections.
  gc?.();
  await sleep(100);
  gc?.();
  // `external` counts array buffers and Wasm memory.
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

console.log(JSON.stringify(await readingsOf(name, server, heldBytes)));
