/** More keys than this can be used in turn, but each use then starts by remaking its tables. */
const KEPT = 8;

/** The least recently used first. They are weak, so that a dropped key is still collected and wiped. */
const recent = new Set<WeakRef<Workspace<{ free(): void }>>>();

/**
 * A key's tables in Wasm memory, which only the keys used last keep. The collector does not feel
 * their weight, and frees nothing during a loop of promises, so it cannot be left to bound them.
 */
export class Workspace<T extends { free(): void }> {
  readonly #make: () => T;
  readonly #self = new WeakRef(this);
  #made: T | undefined;

  constructor(make: () => T) {
    this.#make = make;
  }

  /** Good until another workspace is asked for. */
  get(): T {
    this.#made ??= this.#make();
    recent.delete(this.#self);
    recent.add(this.#self);
    if (recent.size > KEPT) {
      const [oldest] = recent;
      recent.delete(oldest);
      const workspace = oldest.deref();
      if (workspace) workspace.#release();
    }
    return this.#made;
  }

  #release(): void {
    this.#made?.free();
    this.#made = undefined;
  }
}
