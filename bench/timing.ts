export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export async function elapsedMs(action: () => unknown): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/**
 * Each action's median time in milliseconds. They take turns in short rounds, so that a change in
 * the machine's speed falls on all of them alike. The opening round only warms them up.
 */
export async function race(actions: readonly (() => unknown)[], rounds = 9): Promise<number[]> {
  const samples = actions.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, action] of actions.entries()) {
      const end = performance.now() + (round === 0 ? 200 : 40);
      do {
        const ms = await elapsedMs(action);
        if (round > 0) samples[index].push(ms);
      } while (performance.now() < end);
    }
  }
  return samples.map(median);
}
