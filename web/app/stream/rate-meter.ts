const WINDOW_MS = 10_000;

/** Frames a second over about the last ten seconds. Times are in milliseconds. */
export class RateMeter {
  /** When the measured span began, then each arrival since. */
  #times: number[] = [];

  record(sentAt: number, arrivedAt: number): void {
    // Counting from the first send keeps two results that land together from reading as a burst.
    if (this.#times.length === 0) this.#times.push(sentAt);
    this.#times.push(arrivedAt);
    while (this.#times[1] < arrivedAt - WINDOW_MS) this.#times.shift();
  }

  reset(): void {
    this.#times = [];
  }

  /** Holds steady between frames, and falls once the next one is overdue. */
  perSecond(now: number): number | undefined {
    const frames = this.#times.length - 1;
    if (frames < 1) return undefined;
    const span = this.#times[frames] - this.#times[0];
    const elapsed = Math.max(span, now - this.#times[0] - span / frames);
    return elapsed > 0 ? (1000 * frames) / elapsed : undefined;
  }
}
