/**
 * Maps `source` through `call`, in order, with up to `limit()` calls under way. Each result is
 * yielded as soon as it is ready, even while a live source has no next item.
 *
 * The next call starts when one ends, not when its result has been used: the time that a consumer
 * spends on a decrypted frame would otherwise show on the wire. Only one that falls a whole
 * `limit()` behind holds the source back. `bounded` can end any wait by rejecting.
 */
export async function* mapAhead<T, R>(
  source: Iterable<T> | AsyncIterable<T>,
  call: (item: T) => Promise<R>,
  limit: () => number,
  bounded: (wait: Promise<void>) => Promise<void> = (wait) => wait,
): AsyncGenerator<R> {
  const items = (async function* () {
    yield* source;
  })();
  /** In order: a result, or the failure of a call or of the source. */
  const outcomes: { settled: boolean; result: Promise<R> }[] = [];
  let [reading, ended] = [false, false];
  let wake = (): void => {};

  function add(result: Promise<R>): void {
    const outcome = { settled: false, result };
    const settle = (): void => {
      outcome.settled = true;
      pump();
    };
    result.then(settle, settle);
    outcomes.push(outcome);
  }

  async function read(): Promise<void> {
    reading = true;
    try {
      const { done, value } = await items.next();
      if (done) ended = true;
      else if (!ended) add(call(value));
    } catch (error) {
      ended = true;
      add(Promise.reject(error));
    }
    reading = false;
    pump();
  }

  function pump(): void {
    const running = outcomes.filter(({ settled }) => !settled).length;
    if (!reading && !ended && running < limit() && outcomes.length < 2 * limit()) void read();
    wake();
  }

  try {
    while (!ended || outcomes.length > 0) {
      pump();
      if (outcomes[0]?.settled) yield await outcomes.splice(0, 1)[0].result;
      else await bounded(new Promise<void>((resolve) => (wake = resolve)));
    }
  } finally {
    ended = true;
    // Not awaited: a live source may be waiting for a frame that never comes.
    items.return().catch(() => {});
  }
}
