import fastifyStatic from "@fastify/static";
import Fastify from "fastify";

/** The policy that docs/install.md gives, with `sources` allowed besides the page's own origin. */
export function policy(server, sources = "") {
  return [
    "default-src 'none'",
    `script-src 'self' 'wasm-unsafe-eval' ${sources}`,
    `connect-src 'self' ${server} ${server.replace("http", "ws")} ${sources}`,
    `worker-src ${sources ? `blob: ${sources}` : "'self'"}`,
  ].join("; ");
}

/** Serves a folder with these headers on every file. */
export async function hostFolder(root, headers) {
  const app = Fastify({ forceCloseConnections: true });
  app.addHook("onRequest", async (_, reply) => void reply.headers(headers));
  await app.register(fastifyStatic, { root });
  return { url: await app.listen({ port: 0, host: "127.0.0.1" }), close: () => app.close() };
}
