export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export async function elapsedMs(action: () => unknown): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** Does something once, and gives the milliseconds that count. */
export type Timer = () => Promise<number>;

export function timed(action: () => unknown): Timer {
  return () => elapsedMs(action);
}

/**
 * Each timer's median. They take turns in short rounds, so that a change in the machine's speed
 * falls on all of them alike. The opening round only warms them up.
 */
export async function race(timers: readonly Timer[], rounds = 9): Promise<number[]> {
  const samples = timers.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, timer] of timers.entries()) {
      const end = performance.now() + (round === 0 ? 120 : 30);
      do {
        const ms = await timer();
        if (round > 0) samples[index].push(ms);
      } while (performance.now() < end);
    }
  }
  return samples.map(median);
}
