import type { Shape } from "../settings.ts";

/** Stands in for a figure that has not been measured. */
export const UNMEASURED = "–";

export function formatDuration(ms: number): string {
  if (ms >= 999.5) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < 0.995) return `${ms.toFixed(2)} ms`;
  return `${ms.toFixed(ms < 9.95 ? 1 : 0)} ms`;
}

export function formatBytes(bytes: number): string {
  if (bytes >= 999_950) return `${(bytes / 1e6).toFixed(1)} MB`;
  return bytes >= 1000 ? `${(bytes / 1000).toFixed(1)} kB` : `${bytes} B`;
}

export function formatRate(perSecond: number): string {
  return perSecond.toFixed(perSecond < 0.995 ? 2 : 1);
}

/** With no locale, whose data would take the page's thread many milliseconds to load. */
export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

const CHANNELS_SHOWN = ["grey", "grey and alpha", "colour", "colour and alpha"];

export function formatShape({ width, height, channels }: Shape): string {
  return `${width} × ${height}, ${CHANNELS_SHOWN[channels - 1]}`;
}

const MOST_DECIMALS = 6;

/** Stops at the first decimal that the error can change. */
export function formatReal(value: number, errorBound: number): string {
  const decimals = Math.ceil(-Math.log10(Math.abs(errorBound)));
  return value.toFixed(Math.min(MOST_DECIMALS, Math.max(0, decimals)));
}

export function formatHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(" ");
}
