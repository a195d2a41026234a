import { type ChildProcessByStdio, spawn } from "node:child_process";
import { constants, getPriority, setPriority } from "node:os";
import type { Readable, Writable } from "node:stream";
import { decode, encode } from "@msgpack/msgpack";
import { VeilcastError } from "../../web/sdk/errors.ts";

export interface Command {
  file: string;
  args: string[];
  env: Record<string, string>;
  /** A call that is unanswered for this long is taken for a hang. */
  deadlineMs?: number;
}

interface Call {
  resolve(result: unknown): void;
  reject(error: unknown): void;
  deadline: NodeJS.Timeout;
}

/** No call takes more than a few seconds of a core, so a longer silence is a hang. */
const DEADLINE_MS = 120_000;

/**
 * A child that answers numbered calls. A call is `[number, { method: params }]` on its standard
 * input, and an answer is `[number, result]` on its standard output, each as a 32-bit length and
 * then MessagePack. It exits when its input closes, so it cannot outlive the server.
 */
export class WorkerProcess {
  readonly exited: Promise<void>;
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #calls = new Map<number, Call>();
  readonly #deadlineMs: number;
  #numbers = 0;
  /** The length of the answer that is arriving, once that is known. */
  #length: number | undefined;
  #failure: VeilcastError | undefined;

  constructor({ file, args, env, deadlineMs = DEADLINE_MS }: Command) {
    this.#deadlineMs = deadlineMs;
    // Not detached: Linux can share the CPU by session, and the priority below would mean nothing.
    this.#child = spawn(file, args, {
      env: { ...process.env, ...env },
      stdio: ["pipe", "pipe", "inherit"],
    });
    this.exited = new Promise((resolve) => {
      const end = (cause: string): void => {
        this.stop(cause);
        resolve();
      };
      this.#child.on("error", (error) => end(`could not start (${error.message})`));
      this.#child.on("exit", (code, signal) => end(`died (${signal ?? `exit code ${code}`})`));
    });
    const { pid, stdin, stdout } = this.#child;
    // A broken pipe means that the child is gone, which its exit reports. A server that is out of
    // file descriptors gets no pipes.
    for (const pipe of [stdin, stdout]) pipe?.on("error", () => {});
    if (!pid) return;
    // Masks can take every core for minutes, and live frames must not wait behind them.
    setPriority(pid, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
    stdout.on("readable", () => {
      try {
        this.#readAnswers();
      } catch {
        this.stop("gave an answer that makes no sense");
      }
    });
  }

  /** Why it has ended, if it has. */
  get failure(): VeilcastError | undefined {
    return this.#failure;
  }

  get alive(): boolean {
    return this.#failure === undefined;
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** The call is sent before this returns. */
  async call<T>(method: string, params: object): Promise<T> {
    if (this.#failure) throw this.#failure;
    const number = this.#numbers++;
    const body = encode([number, { [method]: params }]);
    const deadline = setTimeout(() => this.stop("stopped answering"), this.#deadlineMs);
    try {
      this.#child.stdin.write(new Uint8Array(Uint32Array.of(body.length).buffer));
      this.#child.stdin.write(body);
      return (await new Promise((resolve, reject) =>
        this.#calls.set(number, { resolve, reject, deadline }),
      )) as T;
    } finally {
      clearTimeout(deadline);
      this.#calls.delete(number);
    }
  }

  /** Kills the child, and fails the calls under way and all later ones. */
  stop(cause: string): void {
    this.#failure ??= new VeilcastError("engine-failed", `The server's worker ${cause}.`);
    this.#child.kill("SIGKILL");
    this.#child.stdout?.destroy();
    for (const { reject } of this.#calls.values()) reject(this.#failure);
  }

  #readAnswers(): void {
    for (;;) {
      const size = this.#length ?? 4;
      const bytes: Buffer | null = this.#child.stdout.read(size);
      // A stream that has ended gives what it has, even if that is short.
      if (bytes?.length !== size) return;
      if (this.#length === undefined) this.#length = bytes.readUInt32LE();
      else {
        this.#length = undefined;
        const [number, result] = decode(bytes) as [number, unknown];
        this.#calls.get(number)?.resolve(result);
        // Later calls may only have been waiting their turn. An earlier one has no such excuse.
        for (const [other, { deadline }] of this.#calls) if (other > number) deadline.refresh();
      }
    }
  }
}
