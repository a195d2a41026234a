import { constants } from "node:os";
import { ExecaError, execa } from "execa";
import { ROOT } from "./root.ts";

/** Changes to the environment. `undefined` removes a variable. */
export type Environment = Record<string, string | undefined>;

/** Runs a step in the checkout, showing its output, and throws if it fails. */
export async function run(
  program: string,
  args: readonly string[],
  env: Environment = {},
): Promise<void> {
  await execa(program, args, { cwd: ROOT, env, stdio: "inherit" });
}

/** `run` at the lowest priority. Its output comes at the end, so as not to mix with another's. */
export async function runWhenIdle(
  program: string,
  args: readonly string[],
  env: Environment = {},
): Promise<void> {
  const options = { cwd: ROOT, env, stdin: "ignore", all: true, reject: false } as const;
  const result = await execa("nice", ["-n", "19", program, ...args], options);
  if (result.all) console.log(result.all);
  if (result.failed) throw result;
}

const INTERRUPT_GRACE_MS = 2000;

/** Makes a program the rest of this command: it gets our signals, and we take its exit code. */
export async function handOver(
  program: string,
  args: readonly string[],
  env: Environment = {},
): Promise<void> {
  const child = execa(program, args, { env, stdio: "inherit", reject: false });
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  // Ctrl-C reaches the program straight from the terminal, and a second copy could cut its
  // shutdown short. The delayed one is for an interrupt that was sent to npm alone.
  process.on("SIGINT", () => setTimeout(() => child.kill("SIGINT"), INTERRUPT_GRACE_MS).unref());
  const result = await child;
  if (result.signal !== undefined) process.exitCode = 128 + constants.signals[result.signal];
  else if (result.exitCode !== undefined) process.exitCode = result.exitCode;
  else throw result;
}

/** A failure in a line or two. A program that failed has already shown its own output. */
export function describeFailure(error: unknown): string {
  if (error instanceof ExecaError) return error.shortMessage;
  return error instanceof Error ? error.message : String(error);
}
