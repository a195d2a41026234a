import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import NodeWebSocket from "ws";
import { FILES } from "#files";
import type { WebGpu } from "../gpu/device.ts";
import { MAX_MESSAGE_BYTES } from "../protocol/limits.ts";
import type { SessionHost } from "../session/host.ts";

export function wasmSource(module: "#wasm" | "#wasm-gpu"): Promise<BufferSource> {
  return readFile(FILES[module]);
}

export async function compileRtl(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await readFile(FILES.rtl));
}

/** What Linux shows of a GPU: most drivers', NVIDIA's own, and WSL's. */
const GPU_FILES = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];

/** A cheap first look. Loading Dawn blocks the thread, and it prints warnings if it finds no GPU. */
export function mayHaveGpu(): boolean {
  return process.platform !== "linux" || GPU_FILES.some((path) => existsSync(path));
}

/** Dawn, from the optional `webgpu` package. */
export async function webGpu(): Promise<WebGpu> {
  // By a variable, and hidden from bundlers, so that projects build without the package.
  const name = "webgpu";
  const loading = import(/* webpackIgnore: true */ /* @vite-ignore */ name);
  const { create, globals } = await loading.catch((cause) => {
    throw new Error("Dawn did not load; add it with `npm install webgpu`", { cause });
  });
  // wgpu tells errors apart by these classes.
  const { GPUValidationError, GPUOutOfMemoryError, GPUInternalError } = globals;
  Object.assign(globalThis, { GPUValidationError, GPUOutOfMemoryError, GPUInternalError });
  const gpu = create([]);
  return { gpu, lend: (call) => withGlobals({ WorkerGlobalScope: {}, navigator: { gpu } }, call) };
}

/** wgpu looks for a browser's globals. They are put back at once, since other code looks too. */
function withGlobals<T>(values: Record<string, unknown>, call: () => T): T {
  const saved = Object.entries(values).map(([name, value]) => {
    const before = Object.getOwnPropertyDescriptor(globalThis, name);
    Object.defineProperty(globalThis, name, { value, configurable: true });
    return { name, before };
  });
  try {
    return call();
  } finally {
    for (const { name, before } of saved) {
      if (before) Object.defineProperty(globalThis, name, before);
      else Reflect.deleteProperty(globalThis, name);
    }
  }
}

export function openSocket(url: string, protocols: string[]): WebSocket {
  const options = { maxPayload: MAX_MESSAGE_BYTES, perMessageDeflate: false };
  // It has the browser's interface, as far as the SDK uses it.
  return new NodeWebSocket(url, protocols, options) as unknown as WebSocket;
}

/** Node has no page to keep responsive, so sessions run in the caller's thread. */
export function workerHost(): SessionHost | undefined {
  return undefined;
}
