import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fuzzControls, fuzzLinks } from "./client.ts";
import { fuzzJson, fuzzY4m } from "./files.ts";
import { fuzzHeaders } from "./headers.ts";
import { fuzzConversations, fuzzSocket } from "./server.ts";
import type { Tally } from "./tally.ts";

/** Each target in TypeScript, with its inputs in the tests and in the benchmark. */
export const TARGETS = {
  // Files first: their buffers force collections, which are slow once plans fill the heap.
  y4m: { fuzz: fuzzY4m, short: 300, long: 10_000 },
  json: { fuzz: fuzzJson, short: 300, long: 10_000 },
  socket: { fuzz: fuzzSocket, short: 150, long: 10_000 },
  conversations: { fuzz: fuzzConversations, short: 2000, long: 990_000 },
  headers: { fuzz: fuzzHeaders, short: 2000, long: 50_000 },
  controls: { fuzz: fuzzControls, short: 1500, long: 30_000 },
  links: { fuzz: fuzzLinks, short: 2000, long: 50_000 },
};
export type Target = keyof typeof TARGETS;

export async function fuzzTarget(name: Target, inputs: number, seed: number): Promise<Tally> {
  const folder = await mkdtemp(join(tmpdir(), "veilcast-fuzz-"));
  return TARGETS[name]
    .fuzz({ inputs, seed, folder })
    .finally(() => rm(folder, { recursive: true, force: true }));
}
