import { type KeySet, type Outcome, type Task, Urgency } from "./engine.ts";

/** Where an engine has kept one task's outputs. */
export type Place = NonNullable<Outcome["kept"]>;

/** With a place, only the number of the outputs counts. */
export type Made<P extends Place> = Omit<Outcome, "kept"> & { place?: P };

interface Kept<P> {
  task: Task;
  place: P;
  remaking?: Promise<void>;
}

/** Hands out empty arrays that stand for kept outputs, and makes those again that were lost. */
export class Keeper<P extends Place> {
  readonly #make: (task: Task) => Promise<Made<P>>;
  readonly #tokens = new WeakMap<Uint8Array, { kept: Kept<P>; output: number }>();
  readonly #unfreed = new Set<Kept<P>>();

  constructor(make: (task: Task) => Promise<Made<P>>) {
    this.#make = make;
  }

  async run(task: Task): Promise<Outcome> {
    const { place, ...outcome } = await this.#make(task);
    if (!place) return outcome;
    const kept = { task, place };
    this.#unfreed.add(kept);
    // Its keys may have been forgotten already.
    if (task.signal?.aborted) this.#free(kept);
    task.signal?.throwIfAborted();
    const outputs = outcome.outputs.map(() => new Uint8Array());
    for (const [output, token] of outputs.entries()) this.#tokens.set(token, { kept, output });
    const handle = { isLost: () => kept.place.isLost(), free: () => this.#free(kept) };
    return { ...outcome, outputs, kept: handle };
  }

  /** Where an input is, if it stands for a kept output. */
  find(input: Uint8Array): { place: P; output: number } | undefined {
    const token = this.#tokens.get(input);
    return token && { place: token.kept.place, output: token.output };
  }

  placesOf(task: Task): P[] {
    return this.#readBy(task).map(({ place }) => place);
  }

  /** Makes the task's lost inputs again. They can be lost once more before it runs. */
  async restore(task: Task): Promise<void> {
    const read = this.#readBy(task);
    if (read.some((kept) => !this.#unfreed.has(kept)))
      throw new Error("A task reads an output that was freed.");
    const lost = read.filter(({ place }) => place.isLost());
    for (const kept of lost) kept.remaking ??= this.#remake(kept);
    await Promise.all(lost.map(({ remaking }) => remaking));
  }

  forget(keys: KeySet): void {
    for (const kept of this.#unfreed) if (kept.task.keys === keys) this.#free(kept);
  }

  #readBy({ inputs }: Task): Kept<P>[] {
    return [...new Set(inputs.flatMap((input) => this.#tokens.get(input)?.kept ?? []))];
  }

  async #remake(kept: Kept<P>): Promise<void> {
    try {
      const again = { ...kept.task, urgency: Urgency.awaitedMask, onProgress: undefined };
      const { place } = await this.#make(again);
      kept.place.free();
      kept.place = place as P;
      if (!this.#unfreed.has(kept)) kept.place.free();
    } finally {
      kept.remaking = undefined;
    }
  }

  #free(kept: Kept<P>): void {
    if (this.#unfreed.delete(kept)) kept.place.free();
  }
}
