import { closeSync, ftruncateSync, openSync, readSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { addAbortSignal, type Writable } from "node:stream";
import { createScratch } from "./scratch.ts";
import type { Destination } from "./types.ts";

const CHUNK_BYTES = 2 ** 20;

/**
 * Bytes wait on disk for a slow reader. Its pace may depend on the pictures, as an encoder's does,
 * and the server would see that pace if it held the run back.
 */
export function openStandardOutput(stream: Writable & { isTTY?: boolean }): Destination {
  if (stream.isTTY) throw new Error("it is a terminal; pipe or redirect it");
  const scratch = createScratch(tmpdir());
  const queue = openSync(scratch.pathOf("queue"), "w+");
  scratch.remove();
  let [sent, queued, closed] = [0, 0, false];
  let sending: Promise<void> | undefined;
  let fault: unknown;
  function noteFault(error: unknown): void {
    fault ??= error;
  }
  stream.on("error", noteFault);

  async function send(): Promise<void> {
    while (sent < queued) {
      const chunk = Buffer.allocUnsafe(Math.min(queued - sent, CHUNK_BYTES));
      sent += readSync(queue, chunk, { position: sent });
      noteFault(await new Promise((resolve) => stream.write(chunk, resolve)));
      if (fault || closed) return;
    }
    ftruncateSync(queue);
    [sent, queued, sending] = [0, 0, undefined];
  }

  return {
    folder: tmpdir(),
    append(bytes) {
      if (fault) throw fault;
      for (let at = 0; at < bytes.length; ) {
        at += writeSync(queue, bytes, at, bytes.length - at, queued + at);
      }
      queued += bytes.length;
      if (queued > 0) sending ??= send().catch(noteFault);
    },
    async commit(signal) {
      if (signal) addAbortSignal(signal, stream);
      await sending;
      if (fault) throw fault;
    },
    async close() {
      if (!closed) closeSync(queue);
      closed = true;
    },
  };
}
