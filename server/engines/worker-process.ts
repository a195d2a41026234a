import { type ChildProcess, spawn } from "node:child_process";
import { constants, getPriority, setPriority } from "node:os";
import type { Readable } from "node:stream";
import { decode, encode } from "@msgpack/msgpack";
import { VeilcastError } from "../../web/sdk/errors.ts";

export interface Command {
  file: string;
  args: string[];
  env: Record<string, string>;
}

/** No call takes more than a few seconds of a core, so a longer silence is a hang. */
const DEADLINE_MS = 120_000;

/**
 * A child that answers one call at a time. Calls go to its standard input and answers come on
 * descriptor 3, each as a 32-bit length and then MessagePack. It exits when its input closes, so
 * it cannot outlive the server.
 */
export class WorkerProcess {
  readonly exited: Promise<void>;
  readonly #child: ChildProcess;
  readonly #answers: Readable;
  #failure: VeilcastError | undefined;
  #wake = (): void => {};

  constructor({ file, args, env }: Command) {
    this.#child = spawn(file, args, {
      env: { ...process.env, ...env },
      stdio: ["pipe", "ignore", "inherit", "pipe"],
    });
    // Masks can take every core for minutes, and live frames must not wait behind them.
    const { pid } = this.#child;
    if (pid) setPriority(pid, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
    this.#answers = this.#child.stdio[3] as Readable;
    this.#answers.on("readable", () => this.#wake());
    // A broken pipe means that the child is gone, which its exit reports.
    for (const pipe of [this.#child.stdin, this.#answers]) pipe?.on("error", () => {});
    this.exited = new Promise((resolve) => {
      const end = (cause: string): void => {
        this.stop(cause);
        resolve();
      };
      this.#child.on("error", (error) => end(`could not start (${error.message})`));
      this.#child.on("exit", (code, signal) => end(`died (${signal ?? `exit code ${code}`})`));
    });
  }

  get alive(): boolean {
    return this.#failure === undefined;
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  async call<T>(method: string, params: object): Promise<T> {
    const deadline = setTimeout(() => this.stop("stopped answering"), DEADLINE_MS);
    try {
      const body = encode([method, params]);
      this.#child.stdin?.write(new Uint8Array(Uint32Array.of(body.length).buffer));
      this.#child.stdin?.write(body);
      return decode(await this.#read((await this.#read(4)).readUInt32LE())) as T;
    } finally {
      clearTimeout(deadline);
    }
  }

  /** Kills the child, and fails the call under way and all later ones. */
  stop(cause: string): void {
    this.#failure ??= new VeilcastError("engine-failed", `The server's worker ${cause}.`);
    this.#child.kill("SIGKILL");
    this.#answers.destroy();
    this.#wake();
  }

  async #read(size: number): Promise<Buffer> {
    for (;;) {
      if (this.#failure) throw this.#failure;
      const bytes: Buffer | null = this.#answers.read(size);
      // A stream that has ended gives what it has, even if that is short.
      if (bytes?.length === size) return bytes;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }
}
