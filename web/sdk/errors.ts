/** Every way in which a call can fail. The codes are stable; the messages are for people. */
export const ERROR_CODES = [
  "bad-argument",
  "bad-frame",
  "bad-key",
  "wrong-key",
  "unauthorized",
  "bad-message",
  "too-large",
  "unknown-pipeline",
  "cannot-plan",
  "needs-client-aid",
  "no-gpu",
  "no-rtl",
  "busy",
  "engine-failed",
  "unreachable",
  "connection-lost",
  "shutting-down",
  "idle",
  "stream-conflict",
  "stream-paused",
  "ended",
  "closed",
  "internal",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

export class VeilcastError extends Error {
  override readonly name = "VeilcastError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }

  /** `error` itself if it is one of ours, or else an error with this code that gives its cause. */
  static from(error: unknown, code: ErrorCode, context: string): VeilcastError {
    if (error instanceof VeilcastError) return error;
    const text = error instanceof Error ? error.message : String(error);
    // Parsers quote what they were given.
    const cause = text.slice(0, 300).replace(/\p{Cc}/gu, " ");
    return new VeilcastError(code, `${context}: ${cause}`, { cause: error });
  }
}

/** Runs one of the core's parsers, and names what it was reading if that is refused. */
export function parsing<T>(what: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw VeilcastError.from(error, "bad-message", `${what} is invalid`);
  }
}
