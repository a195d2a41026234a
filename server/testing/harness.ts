import { onTestFinished } from "vitest";
import { connect } from "../../web/sdk/index.ts";
import { createServer } from "../index.ts";
import { idealMaskEngine } from "./ideal-masks.ts";

/** A listening server. Its engine is the plaintext one, for the known key, unless another is given. */
export async function startServer(options = {}) {
  const engines = {};
  const start = options.engine ?? idealMaskEngine;
  const engine = async (scheme) => (engines[scheme.name] = await start(scheme));
  const app = await createServer({ logLevel: "silent", prepareAhead: false, ...options, engine });
  return { app, engines, url: await app.listen({ port: 0, host: "127.0.0.1" }) };
}

/** A connection on the boot lane that closes with the test. */
export async function connectForTest(url, options = {}) {
  const veil = await connect(url, {
    pipeline: "identity",
    width: 8,
    height: 8,
    lane: "boot",
    ...options,
  });
  onTestFinished(() => veil.close());
  return veil;
}
