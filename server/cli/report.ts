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

export type Totals = Record<"frames" | (typeof SUMMED)[number], number>;

/** What `run --json` prints. */
export type Report = Pick<Info, "lane" | "engine" | "backend" | "keyBytes"> & Totals;

export function emptyTotals(): Totals {
  return { frames: 0, ...Object.fromEntries(SUMMED.map((name) => [name, 0])) } as Totals;
}

export function addFrame(totals: Totals, stats: FrameStats): void {
  totals.frames++;
  for (const name of SUMMED) totals[name] += stats[name];
}

export function createReport({ lane, engine, backend, keyBytes }: Info, totals: Totals): Report {
  return { lane, engine, backend, keyBytes, ...totals };
}

export function summarise(report: Report, output: string): string {
  const { frames, bytesUp, bytesDown, keyBytes } = report;
  return (
    `Wrote ${output}: ${frames} ${frames === 1 ? "frame" : "frames"}, ${formatBytes(bytesUp)} up, ` +
    `${formatBytes(bytesDown)} down, ${formatBytes(keyBytes)} of keys`
  );
}

export function formatBytes(bytes: number): string {
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
