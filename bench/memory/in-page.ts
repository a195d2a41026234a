import { readingsOf } from "./workloads.ts";

declare const performance: { measureUserAgentSpecificMemory(): Promise<{ bytes: number }> };

/** The browser's own count, after a collection: the page, its workers, and their Wasm memory. */
async function heldBytes(): Promise<number> {
  return (await performance.measureUserAgentSpecificMemory()).bytes;
}

export function readingsHere(name: string, server: string): Promise<number[]> {
  return readingsOf(name, server, heldBytes);
}
