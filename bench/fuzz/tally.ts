import { VeilcastError } from "../../web/sdk/errors.ts";
import { Dice } from "./dice.ts";

export interface Run {
  inputs: number;
  seed: number;
  /** For the files that a run makes. */
  folder: string;
}

/** What became of one target's inputs. */
export class Tally {
  readonly target: string;
  inputs = 0;
  /** How often each thing was seen, such as an error's code. */
  readonly seen: Record<string, number> = {};
  readonly #faults = new Map<string, string>();

  constructor(target: string) {
    this.target = target;
  }

  /** The first case of each kind. */
  get faults(): string[] {
    return [...this.#faults.values()];
  }

  note(what: string): void {
    this.seen[what] = (this.seen[what] ?? 0) + 1;
  }

  fault(where: string, error: unknown): void {
    const kind = String(error).replace(/\d+/g, "").slice(0, 80);
    if (!this.#faults.has(kind)) this.#faults.set(kind, `${where}: ${(error as Error).stack}`);
  }
}

/** The code of an error that bad input may cause. Any other error is thrown on. */
export function refusalOf(error: unknown): string {
  if (error instanceof VeilcastError && error.code !== "internal") return error.code;
  throw error;
}

/** Tries one input after another. Each try says what became of its input, or throws a fault. */
export async function tryEach(
  target: string,
  { inputs, seed }: Run,
  attempt: (dice: Dice) => string | Promise<string>,
): Promise<Tally> {
  const tally = new Tally(target);
  for (; tally.inputs < inputs; tally.inputs++) {
    try {
      tally.note(await attempt(new Dice(seed, tally.inputs)));
    } catch (error) {
      tally.fault(`input ${tally.inputs} of seed ${seed}`, error);
    }
  }
  return tally;
}
