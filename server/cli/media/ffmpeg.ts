/** Runs the user's own ffmpeg and ffprobe. */
import { resolve } from "node:path";
import { execa } from "execa";
import { failure } from "../errors.ts";

export interface Running {
  output: AsyncIterable<Buffer>;
  /** Rejects with the first complaint, even if the program went on to exit happily. */
  finished(): Promise<void>;
  stop(): void;
}

class MissingProgramError extends Error {}

const MAX_COMPLAINT_LENGTH = 4096;

/** By the number of channels, from 1. */
export const PIXEL_FORMATS = ["gray", "ya8", "rgb24", "rgba"];

/** Rounds to nearest, and takes chroma from every pixel. The defaults are levels off. */
export const EXACT_SCALING = "flags=bicubic+accurate_rnd+full_chroma_int+full_chroma_inp";

/** Whatever a name looks like it stays a file's, and a playlist cannot reach the network. */
export function inputArguments(path: string): string[] {
  return ["-protocol_whitelist", "file", "-i", fileUrl(path)];
}

export function fileUrl(path: string): string {
  return `file:${resolve(path)}`;
}

export function start(
  program: "ffmpeg" | "ffprobe",
  args: string[],
  signal?: AbortSignal,
): Running {
  const child = execa(program, ["-loglevel", "error", ...args], {
    stdin: "ignore",
    buffer: false,
    reject: false,
    cancelSignal: signal,
    // On SIGTERM it would first finish its output, to a pipe that nobody reads any more.
    killSignal: "SIGKILL",
    env: { AV_LOG_FORCE_NOCOLOR: "1" },
  });
  let complaints = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    if (complaints.length < MAX_COMPLAINT_LENGTH) complaints += text;
  });
  return {
    output: child.stdout,
    async finished() {
      const { failed, code, exitCode, signal: killer } = await child;
      signal?.throwIfAborted();
      if (code === "ENOENT") {
        throw new MissingProgramError(
          `this format needs ${program}, which is not on the PATH; install ffmpeg 5.1 or later`,
        );
      }
      // Each line starts with where in the program it comes from, such as "[h264 @ 0x55d0] ".
      const first = complaints
        .split("\n")[0]
        .replace(/^(\[[^\]]*\] )+|^file:.*: /, "")
        .trim();
      if (first || failed)
        throw new Error(first || `${program} ended with ${killer ?? code ?? exitCode}`);
    },
    stop() {
      child.kill();
      child.stdout.destroy();
    },
  };
}

/** Makes a rejection handler that says what a complaint means. */
export function explained(meaning: string): (cause: unknown) => never {
  return (cause) => {
    if (cause instanceof MissingProgramError) throw cause;
    return failure(meaning)(cause);
  };
}
