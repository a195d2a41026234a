import type { SessionHost } from "../session/host.ts";
import { hostInWorker } from "../session/worker-host.ts";

/** The Wasm glue finds its module by a URL that bundlers understand. */
export function wasmSource(): Promise<BufferSource> | undefined {
  return undefined;
}

export function openSocket(url: string): WebSocket {
  return new WebSocket(url);
}

/** In a page, keys, cryptography and the socket all live in a worker. */
export function workerHost(): SessionHost | undefined {
  if (typeof document === "undefined") return undefined;
  return hostInWorker(
    new Worker(new URL("../session/worker.js", import.meta.url), { type: "module" }),
  );
}
