import type { FrameStats, Info } from "../../web/sdk/types.ts";

const SUMMED = [
  "pixels",
  "bytesUp",
  "bytesDown",
  "encryptMs",
  "decryptMs",
  "prepareMs",
  "finishMs",
] as const satisfies (keyof FrameStats)[];

/** Only the `rtl` backend counts these. */
const CYCLES = ["encryptCycles", "decryptCycles"] as const satisfies (keyof FrameStats)[];

export type Totals = Record<"frames" | (typeof SUMMED)[number], number> &
  Pick<FrameStats, (typeof CYCLES)[number]>;

/** What `run --json` prints. */
export type Report = Pick<Info, "lane" | "engine" | "backend" | "keyBytes"> & Totals;

export function emptyTotals(): Totals {
  return { frames: 0, ...Object.fromEntries(SUMMED.map((name) => [name, 0])) } as Totals;
}

export function addFrame(totals: Totals, stats: FrameStats): void {
  totals.frames++;
  for (const name of SUMMED) totals[name] += stats[name];
  for (const name of CYCLES)
    if (stats[name] !== undefined) totals[name] = (totals[name] ?? 0) + stats[name];
}

export function createReport({ lane, engine, backend, keyBytes }: Info, totals: Totals): Report {
  // Frames that travel together each report a share of the bytes, which need not be whole.
  const [bytesUp, bytesDown] = [totals.bytesUp, totals.bytesDown].map(Math.round);
  return { lane, engine, backend, keyBytes, ...totals, bytesUp, bytesDown };
}

export function summarise(report: Report, output: string): string {
  const { frames, bytesUp, bytesDown, keyBytes, encryptCycles, decryptCycles = 0 } = report;
  const cycles =
    encryptCycles === undefined
      ? ""
      : `\nThe accelerator took ${encryptCycles.toLocaleString("en")} cycles to encrypt, ` +
        `and ${decryptCycles.toLocaleString("en")} to decrypt`;
  return (
    `Wrote ${output === "-" ? "standard output" : output}: ${counted(frames, "frame")}, ${formatBytes(bytesUp)} up, ` +
    `${formatBytes(bytesDown)} down, ${formatBytes(keyBytes)} of keys${cycles}`
  );
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

export function formatBytes(bytes: number): string {
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
