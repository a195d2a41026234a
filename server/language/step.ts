import { basename } from "node:path";
import type { Signal } from "./signal.ts";

/** One call in a pipeline's definition. It is kept so that a refusal can name it. */
export class Step {
  readonly name: string;
  readonly operands: readonly Step[];
  /** What it gave, by channel. */
  signals: readonly Signal[] = [];
  readonly #origin = new Error();

  constructor(name: string, operands: readonly Step[]) {
    this.name = name;
    this.operands = operands;
  }

  /** Such as `"times" at pipelines.ts:12`. */
  toString(): string {
    return `"${this.name}"${placeOf(this.#origin)}`;
  }

  /** An error that names this step and goes on with `cause`. */
  fault(cause: string): StepError {
    return new StepError(`${this} ${cause}`);
  }
}

/** Where in a definition an error was made. Clients see it, so it holds no folder's name. */
export function placeOf(error: unknown): string {
  const places = String((error as Error)?.stack).matchAll(/^\s+at .*?([^(]+):(\d+):\d+\)?$/gm);
  const own = /[\\/]language[\\/](step|image|pipeline)\.[jt]s$/;
  const [, file, line] = [...places].find(([, file]) => !own.test(file)) ?? [];
  return file ? ` at ${basename(file)}:${line}` : "";
}

/** A step that is misused, or that cannot be run. */
export class StepError extends Error {}
