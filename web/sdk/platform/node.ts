import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import NodeWebSocket from "ws";
import { MAX_MESSAGE_BYTES } from "../protocol/limits.ts";
import type { SessionHost } from "../session/host.ts";

export function wasmSource(): Promise<BufferSource> | undefined {
  const glue = createRequire(import.meta.url).resolve("#wasm");
  return readFile(glue.replace(/\.js$/, "_bg.wasm"));
}

export function openSocket(url: string): WebSocket {
  const options = { maxPayload: MAX_MESSAGE_BYTES, perMessageDeflate: false };
  // It has the browser's interface, as far as the SDK uses it.
  return new NodeWebSocket(url, options) as unknown as WebSocket;
}

/** Node has no page to keep responsive, so sessions run in the caller's thread. */
export function workerHost(): SessionHost | undefined {
  return undefined;
}
