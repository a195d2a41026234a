import type { Source, SourceKind, SourceOpener } from "./source.ts";

export type SourceState = { kind: SourceKind } & (
  | { status: "opening" }
  | { status: "open"; source: Source }
  | { status: "failed"; error: unknown }
);

/** Holds at most one open source, the one chosen last, however slowly earlier choices open. */
export class SourceSwitcher {
  readonly #onChange: (state: SourceState) => void;
  #source?: Source;
  #turn = 0;

  constructor(onChange: (state: SourceState) => void) {
    this.#onChange = onChange;
  }

  get source(): Source | undefined {
    return this.#source;
  }

  async choose(kind: SourceKind, open: SourceOpener): Promise<void> {
    const turn = this.#endTurn();
    this.#onChange({ kind, status: "opening" });
    const fail = (error: unknown): void => {
      if (turn !== this.#turn) return;
      this.#endTurn();
      this.#onChange({ kind, status: "failed", error });
    };
    try {
      const source = await open(fail);
      if (turn !== this.#turn) return source.close();
      this.#source = source;
      this.#onChange({ kind, status: "open", source });
    } catch (error) {
      fail(error);
    }
  }

  #endTurn(): number {
    this.#source?.close();
    this.#source = undefined;
    return ++this.#turn;
  }
}
