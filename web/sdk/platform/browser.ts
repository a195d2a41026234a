import { FILES } from "#files";
import type { WebGpu } from "../gpu/device.ts";
import type { SessionHost } from "../session/host.ts";
import { hostInWorker } from "../session/worker-host.ts";

export async function wasmSource(module: "#wasm" | "#wasm-gpu"): Promise<Response> {
  return fetch(FILES[module]);
}

export function compileRtl(): Promise<WebAssembly.Module> {
  return WebAssembly.compileStreaming(fetch(FILES.rtl));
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
  // Next.js gives paths, which a worker would resolve against its own address.
  const files = Object.fromEntries(
    Object.entries(FILES).map(([name, { href }]) => [name, new URL(href, document.baseURI).href]),
  );
  // Bundlers rename and move each file, so the worker is told where the others are.
  const options = { type: "module", name: JSON.stringify(files) } as const;
  return hostInWorker(startWorker(files.worker, options));
}

/** A worker's script must be of the page's origin, but may import one from another. */
function startWorker(script: string, options: WorkerOptions): Worker {
  if (new URL(script).origin === location.origin) return new Worker(script, options);
  const stub = new Blob([`import ${JSON.stringify(script)};`], { type: "text/javascript" });
  const url = URL.createObjectURL(stub);
  try {
    return new Worker(url, options);
  } finally {
    URL.revokeObjectURL(url);
  }
}
