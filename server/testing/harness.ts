import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { connect } from "../../web/sdk/index.ts";
import { createServer } from "../index.ts";
import { idealMaskEngine } from "./ideal-masks.ts";

/** A listening server. Its engine is the plaintext one, for the known key, unless another is given. */
export async function startServer(options = {}) {
  const engines = {};
  const start = options.engine ?? idealMaskEngine;
  const engine = async (scheme) => (engines[scheme.name] = await start(scheme));
  const keyFolder = options.keyFolder ?? (await mkdtemp(join(tmpdir(), "veilcast-keys-")));
  const app = await createServer({
    keyFolder,
    logLevel: "silent",
    prepareAhead: false,
    ...options,
    limits: { drainMs: 0, ...options.limits },
    engine,
  });
  if (!options.keyFolder)
    app.addHook("onClose", () => rm(keyFolder, { recursive: true, force: true }));
  return { app, engines, url: await app.listen({ port: options.port ?? 0, host: "127.0.0.1" }) };
}

/** A connection on the boot lane that closes with the test. */
export async function connectForTest(url, options = {}) {
  const veil = await connect(url, {
    pipeline: "identity",
    width: 8,
    height: 8,
    lane: "boot",
    reconnectMs: 0,
    ...options,
  });
  onTestFinished(() => veil.close());
  return veil;
}
