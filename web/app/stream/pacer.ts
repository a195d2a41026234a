/** A little under an even share, so that pacing never leaves the server idle. */
const SLACK = 0.8;

/**
 * Spreads the frames in flight over a round trip. A server's cores tend to finish together, and
 * frames captured together would come back as near-identical twins. Times are in milliseconds.
 */
export class Pacer {
  readonly #slots: number;
  /** The latest round trips, one for each slot. */
  #trips: number[] = [];

  constructor(slots: number) {
    this.#slots = slots;
  }

  record(tripMs: number): void {
    this.#trips = [...this.#trips, tripMs].slice(-this.#slots);
  }

  /** How long after an unanswered frame the next may leave. The first frame travels alone. */
  get gap(): number {
    if (this.#trips.length === 0) return Number.POSITIVE_INFINITY;
    return (SLACK * Math.max(...this.#trips)) / this.#slots;
  }
}
