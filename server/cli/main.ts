#!/usr/bin/env node
import { constants } from "node:os";
import { describeError, GRACE_MS } from "./errors.ts";
import { createProgram } from "./program.ts";

/** A server and a worker finish what is under way, and a viewer encodes all that it has recorded. */
const PATIENT = ["serve", "worker", "watch"];

const interruption = new AbortController();
let failureCode = 1;

for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  // A repeat must not cut the clean-up short: under npm, one Ctrl-C arrives twice.
  process.on(name, () => {
    failureCode = 128 + constants.signals[name];
    interruption.abort(new Error(`interrupted by ${name}`));
    if (!PATIENT.includes(process.argv[2]))
      setTimeout(() => process.exit(failureCode), GRACE_MS).unref();
  });
}

try {
  await createProgram(interruption.signal).parseAsync();
} catch (error) {
  // After an interruption, whatever failed first is only a symptom of it.
  console.error(`error: ${describeError(interruption.signal.reason ?? error)}`);
  process.exitCode = failureCode;
}
