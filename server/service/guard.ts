import type { FastifyInstance, FastifyListenOptions } from "fastify";
import { unauthorized } from "../../web/sdk/protocol/token.ts";
import type { Access } from "./access.ts";

const HEADERS = {
  "content-security-policy":
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob: data:; " +
    "media-src 'self' blob:; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  vary: "origin",
};
/** The page and the probes need no token. The socket asks for one itself, so that it can say so. */
const PRIVATE = ["/pipelines", "/engines", "/metrics"];

/** Holds every request, and listening itself, to the rules of access. */
export function guard(app: FastifyInstance, access: Access): void {
  app.addHook("onRequest", async ({ headers, method, socket, routeOptions, ws }, reply) => {
    const refusal = access.refusal(headers, socket.remoteAddress);
    if (refusal) return reply.code(403).send(refusal);
    if (ws && routeOptions.url !== "/stream") return reply.code(404).send("The socket is /stream.");
    reply.headers(HEADERS);
    if (headers.origin) reply.header("access-control-allow-origin", headers.origin);
    if (method === "OPTIONS")
      return reply.code(204).header("access-control-allow-headers", "authorization").send();
    if (PRIVATE.includes(routeOptions.url ?? "") && !access.admits(headers))
      return reply.code(401).header("www-authenticate", "Bearer").send(unauthorized().message);
  });

  // Fastify's own hook comes after the port is bound, and cannot refuse.
  const listen = app.listen.bind(app) as (...args: unknown[]) => unknown;
  app.listen = ((options?: FastifyListenOptions, ...rest: unknown[]) => {
    access.checkListening(options?.host ?? "localhost");
    return listen(options, ...rest);
  }) as FastifyInstance["listen"];
}
