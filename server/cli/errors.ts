import { getSystemErrorMap } from "node:util";

/** What went wrong, on one line, without the call and the path that Node adds to system errors. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno } = error as NodeJS.ErrnoException;
  const system = errno === undefined ? undefined : getSystemErrorMap().get(errno);
  return system?.[1] ?? [...new Set(error.message.trim().split(/\s*\n\s*/))].join("; ");
}

/** Makes a rejection handler that says what was being done: `.catch(failure("cannot read x"))`. */
export function failure(context: string): (cause: unknown) => never {
  return (cause) => {
    throw new Error(`${context}: ${describeError(cause)}`, { cause });
  };
}
