import type { FrameStats } from "veilcast";

export interface FrameCost extends FrameStats {
  latencyMs: number;
}

/** One bar of a chart. `start` and `share` are fractions of the chart's width. */
export interface Span {
  name: string;
  amount: number;
  start: number;
  share: number;
}

/** A frame's steps, end to end. Whatever the two ends did not time was spent on the way or in a queue. */
export function timesOf(cost?: FrameCost): Span[] {
  const { encryptMs: encrypt = 0, finishMs: finish = 0, decryptMs: decrypt = 0 } = cost ?? {};
  const worked = encrypt + finish + decrypt;
  // Work is summed over cores, and so can outlast the trip.
  const total = Math.max(worked, cost?.latencyMs ?? 0);
  let start = 0;
  return Object.entries({ encrypt, wait: total - worked, finish, decrypt }).map(
    ([name, amount]) => {
      const span = { name, amount, start, share: amount / total || 0 };
      start += span.share;
      return span;
    },
  );
}

/** A frame's size at a byte a sample, beside what crossed the wire each way. */
export function bytesOf(cost?: FrameCost): Span[] {
  const { pixels: plain = 0, bytesUp: up = 0, bytesDown: down = 0 } = cost ?? {};
  const most = Math.max(plain, up, down);
  return Object.entries({ plain, up, down }).map(([name, amount]) => ({
    name,
    amount,
    start: 0,
    share: amount / most || 0,
  }));
}
