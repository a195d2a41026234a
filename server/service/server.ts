import { createRequire } from "node:module";
import { join } from "node:path";
import fastifyStatic from "@fastify/static";
import fastifyWebsocket from "@fastify/websocket";
import Fastify, { type FastifyInstance } from "fastify";
import { VeilcastError } from "../../web/sdk/errors.ts";
import { MAX_MESSAGE_BYTES } from "../../web/sdk/protocol/limits.ts";
import { EngineChoice } from "../engines/choice.ts";
import type { EngineStarter } from "../engines/index.ts";
import { defaultEngine, type EngineName } from "../engines/offered.ts";
import type { Pipeline } from "../language/pipeline.ts";
import { Access } from "./access.ts";
import { Catalogue } from "./catalogue.ts";
import { converse, turnAway } from "./socket.ts";

export interface ServerOptions {
  /**
   * The engine for clients that name none. Default `openfhe`, or `native` where there is no wheel.
   * A function starts an engine of your own, which is then the only one. Each starts on first use.
   */
  engine?: EngineName | EngineStarter;
  /** The cores that an engine uses. Default: all. */
  workers?: number;
  /** Offered beside the built-in pipelines, or in place of one with the same name. */
  pipelines?: readonly Pipeline[];
  /** Origins to serve besides loopback, such as `https://example.org`. */
  allowOrigins?: readonly string[];
  /** Whether to prepare masks while a connection is idle. Default true. */
  prepareAhead?: boolean;
  /** A pino level. Logs go to standard error. Default `warn`. */
  logLevel?: string;
}

/** Sixteen masks of `video`, or three of `deep`. */
const BANK_BYTES = 112 * 2 ** 20;
const MAX_CONNECTIONS = 16;
const REQUEST_TIMEOUT_MS = 30_000;
const STREAM_QUERY = { type: "object", properties: { engine: { type: "string", maxLength: 64 } } };
const PAGE = join(createRequire(import.meta.url).resolve("#wasm"), "../../page");
const PAGE_POLICY =
  "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob: data:; " +
  "media-src 'self' blob:; frame-ancestors 'none'";

/** Builds the service. Call `listen` on it, which binds to loopback unless given a host. */
export async function createServer(options: ServerOptions = {}): Promise<FastifyInstance> {
  const { engine = defaultEngine, pipelines = [], prepareAhead = true } = options;
  const access = new Access(options.allowOrigins ?? []);
  const app = Fastify({
    logger: { level: options.logLevel ?? "warn", stream: process.stderr },
    requestTimeout: REQUEST_TIMEOUT_MS,
    forceCloseConnections: true,
  });
  const catalogue = await Catalogue.of(pipelines);
  const engines = new EngineChoice(engine, options.workers);
  const bankBytes = prepareAhead ? BANK_BYTES : 0;
  app.addHook("onClose", () => engines.close());

  await app.register(fastifyWebsocket, {
    options: { maxPayload: MAX_MESSAGE_BYTES },
    // ws is already closing with the reason, which the default handler would cut short.
    errorHandler: (error, _, request) => request.log.warn({ reason: error.message }, "bad socket"),
    preClose: () => {
      for (const socket of app.websocketServer.clients) socket.terminate();
    },
  });
  app.addHook("onRequest", async ({ headers }, reply) => {
    const refusal = access.refusal(headers);
    if (refusal) return reply.code(403).send(refusal);
    reply.headers({
      "content-security-policy": PAGE_POLICY,
      "x-content-type-options": "nosniff",
      vary: "origin",
    });
    if (headers.origin) reply.header("access-control-allow-origin", headers.origin);
  });
  await app.register(fastifyStatic, { root: PAGE });
  app.get("/pipelines", () => catalogue.list());
  app.get("/engines", () => engines.list());
  const route = { websocket: true, schema: { querystring: STREAM_QUERY } } as const;
  app.get<{ Querystring: { engine?: string } }>("/stream", route, (socket, { query, log }) => {
    if (app.websocketServer.clients.size <= MAX_CONNECTIONS)
      return converse(
        socket,
        { engineFor: engines.named(query.engine), catalogue, bankBytes },
        log,
      );
    turnAway(
      socket,
      new VeilcastError("busy", `The server is at its limit of ${MAX_CONNECTIONS} connections.`),
    );
  });
  return app;
}
