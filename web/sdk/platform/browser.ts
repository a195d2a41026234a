import type { WebGpu } from "../gpu/device.ts";
import type { SessionHost } from "../session/host.ts";
import { hostInWorker } from "../session/worker-host.ts";

/** The Wasm glue finds its module by a URL that bundlers understand. */
export function wasmSource(_module: string): Promise<BufferSource> | undefined {
  return undefined;
}

export function compileRtl(): Promise<WebAssembly.Module> {
  const url = new URL("../../../rtl-wasm/accelerator.wasm", import.meta.url);
  return WebAssembly.compileStreaming(fetch(url));
}

export function mayHaveGpu(): boolean {
  return navigator.gpu !== undefined;
}

export async function webGpu(): Promise<WebGpu> {
  if (!mayHaveGpu()) throw new Error("this browser has none, or the page is not a secure context");
  return { gpu: navigator.gpu, lend: (call) => call() };
}

export function openSocket(url: string, protocols: string[]): WebSocket {
  return new WebSocket(url, protocols);
}

/** In a page, keys, cryptography and the socket all live in a worker. */
export function workerHost(): SessionHost | undefined {
  if (typeof document === "undefined") return undefined;
  return hostInWorker(
    new Worker(new URL("../session/worker.js", import.meta.url), { type: "module" }),
  );
}
