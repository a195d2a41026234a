import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { execaNode } from "execa";

export const COMMAND = fileURLToPath(new URL("../server/cli/main.js", import.meta.url));

export interface Served {
  url: string;
  pid: number;
  stop(): Promise<unknown>;
}

/** `veilcast serve` in a process of its own, as users run it. */
export async function serve(...options: string[]): Promise<Served> {
  const server = execaNode(COMMAND, ["serve", "--port", "0", ...options], {
    stderr: "inherit",
    reject: false,
  });
  const [line] = await once(createInterface(server.stdout), "line");
  return {
    url: (/http\S+/.exec(line) as RegExpExecArray)[0],
    pid: server.pid as number,
    stop() {
      server.kill();
      return server;
    },
  };
}

/** The most memory that a process has held at once. */
export function peakBytes(pid: number): Promise<number> {
  return statusBytes(pid, "VmHWM");
}

export function residentBytes(pid: number): Promise<number> {
  return statusBytes(pid, "VmRSS");
}

async function statusBytes(pid: number, field: string): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, "utf8");
  return 1024 * Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]);
}

/** Starts a process's peak afresh from what it holds now. */
export function resetPeak(pid: number): Promise<void> {
  return writeFile(`/proc/${pid}/clear_refs`, "5");
}
