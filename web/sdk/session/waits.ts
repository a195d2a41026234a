/** The waits that one failure ends. Unlike `Promise.race`, it keeps nothing of a finished one. */
export class Waits {
  readonly #rejections = new Set<(error: unknown) => void>();
  #failure: { error: unknown } | undefined;

  get failed(): boolean {
    return this.#failure !== undefined;
  }

  /** Settles as `promise` does, unless the failure comes sooner. */
  on<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#failure) reject(this.#failure.error);
      else this.#rejections.add(reject);
      promise.then(resolve, reject).finally(() => this.#rejections.delete(reject));
    });
  }

  /** Rejects every wait, now and later. Only the earliest failure counts. */
  fail(error: unknown): void {
    this.#failure ??= { error };
    for (const reject of this.#rejections) reject(error);
    this.#rejections.clear();
  }
}
