import { type Reading, readingsOf } from "./workloads.ts";

declare const performance: { measureUserAgentSpecificMemory(): Promise<{ bytes: number }> };
/** The benchmark puts this in the page. */
declare function residentBytes(): Promise<number>;

async function read(): Promise<Reading> {
  // It collects and counts the page and its workers, but leaves out Wasm memory.
  const { bytes } = await performance.measureUserAgentSpecificMemory();
  return { held: bytes, resident: await residentBytes() };
}

export function readingsHere(name: string, server: string): Promise<Reading[]> {
  return readingsOf(name, server, read);
}
