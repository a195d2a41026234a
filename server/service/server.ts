import { createRequire } from "node:module";
import { join } from "node:path";
import fastifyStatic from "@fastify/static";
import fastifyWebsocket from "@fastify/websocket";
import Fastify, { type FastifyInstance } from "fastify";
import { VeilcastError } from "../../web/sdk/errors.ts";
import { MAX_MESSAGE_BYTES } from "../../web/sdk/protocol/limits.ts";
import { PROTOCOL, unauthorized } from "../../web/sdk/protocol/token.ts";
import { EngineChoice, thisMachine } from "../engines/choice.ts";
import type { EngineStarter } from "../engines/index.ts";
import { defaultEngine, type EngineName, engineNames } from "../engines/offered.ts";
import type { Pipeline } from "../language/pipeline.ts";
import { cacheFolder } from "../toolchain/cache.ts";
import { Access } from "./access.ts";
import { Catalogue } from "./catalogue.ts";
import { guard } from "./guard.ts";
import { KeyStore } from "./keys/store.ts";
import { Budget, type Limits, limitsOf } from "./limits.ts";
import { Metrics } from "./metrics.ts";
import { turnAway } from "./socket.ts";
import { Directory } from "./streams/directory.ts";
import { Switchboard } from "./switchboard.ts";

export interface ServerOptions {
  /**
   * The engine for clients that name none. Default `openfhe`, or `native` where there is no wheel.
   * A function starts an engine of your own, which is then the only one. Each starts on first use.
   */
  engine?: EngineName | EngineStarter;
  /** The cores that an engine uses. Default: all. */
  workers?: number;
  /** A Valkey's URL. The boot lane then runs on `veilcast worker` processes, and not here. */
  queue?: string;
  /** Offered beside the built-in pipelines, or in place of one with the same name. */
  pipelines?: readonly Pipeline[];
  /** A client must show one of these. With none, only this machine is served. */
  tokens?: readonly string[];
  /** Pages besides this machine's that may use a server with no token, such as `https://example.org`. */
  allowOrigins?: readonly string[];
  /** A certificate chain and its private key, in PEM. */
  tls?: { cert: string | Buffer; key: string | Buffer };
  /** Where lasting evaluation keys are stored. Default: in the user's cache. */
  keyFolder?: string;
  limits?: Partial<Limits>;
  /** Whether to prepare masks while a connection is idle. Default true. */
  prepareAhead?: boolean;
  /** A pino level. Default `warn`. */
  logLevel?: string;
  /** Gets each line of the log. Default: standard error. */
  logStream?: { write(line: string): void };
}

/** Beside the sockets that are let in: pages, probes, and clients that are being turned away. */
const OTHER_CONNECTIONS = 1024;
/** A client that is turned away gets this long to read why. ws would give it half a minute. */
const REFUSAL_MS = 2000;
const REQUEST_TIMEOUT_MS = 30_000;
const STREAM_QUERY = { type: "object", properties: { engine: { type: "string", maxLength: 64 } } };
const PAGE = join(createRequire(import.meta.url).resolve("#wasm"), "../../page");

/** Builds the service. Call `listen` on it, which binds to loopback unless given a host. */
export async function createServer(options: ServerOptions = {}): Promise<FastifyInstance> {
  const { engine = defaultEngine, pipelines = [], prepareAhead = true } = options;
  if (options.queue !== undefined && !engineNames.includes(engine as EngineName))
    throw new VeilcastError(
      "bad-argument",
      `A queue's engine is one of ${engineNames.join(", ")}.`,
    );
  const access = new Access(options.allowOrigins ?? [], options.tokens ?? []);
  const limits = limitsOf(options.limits);
  const app: FastifyInstance = Fastify({
    logger: { level: options.logLevel ?? "warn", stream: options.logStream ?? process.stderr },
    https: options.tls ?? null,
    requestTimeout: REQUEST_TIMEOUT_MS,
    connectionTimeout: REQUEST_TIMEOUT_MS,
    forceCloseConnections: true,
    // It also limits the hook that drains, which has a limit of its own.
    pluginTimeout: 0,
  });
  app.server.maxConnections = limits.connections + OTHER_CONNECTIONS;
  const catalogue = await Catalogue.of(pipelines);
  const source =
    options.queue === undefined
      ? thisMachine(options.workers, app.log)
      : new (await import("../engines/queue/source.ts")).QueueSource(options.queue, app.log);
  const engines = new EngineChoice(engine, source);
  app.addHook("onClose", () => engines.close());

  const held = new Budget("ciphertexts kept between frames", limits.heldBytes);
  const services = {
    catalogue,
    held,
    banks: new Budget("masks", prepareAhead ? limits.bankBytes : 0),
    keyStore: new KeyStore(options.keyFolder ?? join(cacheFolder(), "keys"), limits, app.log),
    streams: new Directory({ catalogue, held }),
    metrics: new Metrics(),
  };
  const [{ metrics, banks, keyStore, streams }, switchboard] = [services, new Switchboard(limits)];
  metrics.gauge("connections", "Sockets let in", () => switchboard.size);
  metrics.gauge("streams", "Streams with a camera or a viewer", () => streams.size);
  metrics.gauge("key_bytes", "Promised to evaluation keys", () => keyStore.memory.used);
  metrics.gauge("bank_bytes", "Promised to masks made ahead", () => banks.used);
  metrics.gauge("held_bytes", "Promised to ciphertexts kept between frames", () => held.used);

  await app.register(fastifyWebsocket, {
    // The default would choose the first subprotocol on offer, and so could echo a token.
    options: { maxPayload: MAX_MESSAGE_BYTES, handleProtocols: () => PROTOCOL },
    // ws is already closing with the reason, which the default handler would cut short.
    errorHandler: (error, _, request) => request.log.warn({ reason: error.message }, "bad socket"),
    preClose: async () => {
      await switchboard.drain();
      for (const socket of app.websocketServer.clients) socket.terminate();
    },
  });
  guard(app, access);
  await app.register(fastifyStatic, { root: PAGE });
  app.get("/pipelines", () => catalogue.list());
  app.get("/engines", () => engines.list());
  const probe = { logLevel: "warn" } as const;
  app.get("/healthz", probe, () => "ok");
  app.get("/readyz", probe, (_, reply) => {
    const refusal = switchboard.refusal ?? source.trouble;
    return reply.code(refusal ? 503 : 200).send(refusal?.message ?? "ok");
  });
  app.get("/metrics", probe, async (_, reply) =>
    reply.type(metrics.registry.contentType).send(await metrics.report()),
  );
  const route = { websocket: true, schema: { querystring: STREAM_QUERY } } as const;
  app.get<{ Querystring: { engine?: string } }>("/stream", route, (socket, request) => {
    const refusal = access.admits(request.headers) ? switchboard.refusal : unauthorized();
    if (!refusal) {
      const engineFor = engines.named(request.query.engine);
      return switchboard.add(socket, { ...services, engineFor }, request.log);
    }
    metrics.endings.inc({ code: refusal.code });
    request.log.info({ code: refusal.code }, "connection refused");
    turnAway(socket, refusal);
    setTimeout(() => socket.terminate(), REFUSAL_MS).unref();
  });
  return app;
}
