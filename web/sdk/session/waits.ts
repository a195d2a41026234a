/** The waits that one failure ends. Unlike `Promise.race`, it keeps nothing of a finished one. */
export class Waits {
  readonly #rejections = new Set<(error: unknown) => void>();
  #failure: { error: unknown } | undefined;

  get failed(): boolean {
    return this.#failure !== undefined;
  }

  check(): void {
    if (this.#failure) throw this.#failure.error;
  }

  /** Settles as `promise` does, unless the failure or the signal comes sooner. */
  on<T>(promise: Promise<T>, signal?: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(signal?.reason);
      if (signal?.aborted) abort();
      else if (this.#failure) reject(this.#failure.error);
      else this.#rejections.add(reject);
      signal?.addEventListener("abort", abort);
      promise.then(resolve, reject).finally(() => {
        this.#rejections.delete(reject);
        signal?.removeEventListener("abort", abort);
      });
    });
  }

  /** Rejects every wait, now and later. Only the earliest failure counts. */
  fail(error: unknown): void {
    this.#failure ??= { error };
    for (const reject of this.#rejections) reject(error);
    this.#rejections.clear();
  }
}
