import { getSystemErrorMap } from "node:util";

/** How long an interrupted command has to clean up. */
export const GRACE_MS = 5000;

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

/** Says on standard error what a lost connection is doing. */
export function reportReconnection(retry: { attempt: number; error: Error } | undefined): void {
  if (!retry) console.error("Connected again.");
  else if (retry.attempt === 1) console.error(`${retry.error.message} Trying again.`);
}
