import { on } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { FastifyBaseLogger } from "fastify";
import type { WebSocket } from "ws";
import { VeilcastError } from "../../web/sdk/errors.ts";
import { encodeControl } from "../../web/sdk/protocol/control.ts";
import { HEARTBEAT, MAX_MESSAGE_BYTES } from "../../web/sdk/protocol/limits.ts";
import { Conversation, type Services } from "./conversation.ts";
import type { Outlet } from "./outbox.ts";

const POLICY_VIOLATION = 1008;
/** Reading pauses while this many messages wait, and TCP then holds the client back. */
const WAITING_MESSAGES = 16;

/** Tells the client why, and closes. */
export function turnAway(socket: WebSocket, { code, message }: VeilcastError): void {
  socket.send(encodeControl({ type: "failed", code, message }));
  socket.close(POLICY_VIOLATION);
  // The client's own close lies behind whatever it has already sent.
  socket.resume();
}

/** Holds one conversation. No failure in it reaches beyond its socket. */
export async function converse(
  socket: WebSocket,
  services: Services,
  log: FastifyBaseLogger,
): Promise<void> {
  const ended = new AbortController();
  const { signal } = ended;
  socket.once("close", () => ended.abort());
  const outlet: Outlet = {
    signal,
    // A send fails only on a socket that is closing, which ends the conversation anyway.
    send: (message) => new Promise((resolve) => socket.send(message, () => resolve())),
    notify(message) {
      if (socket.bufferedAmount < MAX_MESSAGE_BYTES) socket.send(message);
    },
    fail(cause) {
      if (signal.aborted) return;
      ended.abort();
      const ours = cause instanceof VeilcastError;
      if (!ours) log.error({ err: cause }, "connection failed");
      else if (cause.code !== "closed")
        log.warn({ code: cause.code, reason: cause.message }, "connection failed");
      turnAway(socket, ours ? cause : new VeilcastError("internal", "The server failed."));
    },
  };
  const conversation = new Conversation(services, outlet);
  watch(socket, outlet, conversation);
  try {
    for await (const [message, isBinary] of on(socket, "message", {
      signal,
      highWaterMark: WAITING_MESSAGES,
    })) {
      if (signal.aborted) break;
      if (!isBinary) throw new VeilcastError("bad-message", "Messages must be binary.");
      await conversation.receive(message);
      // Messages that are already waiting must not keep other clients from their turn.
      await setImmediate();
    }
  } catch (error) {
    outlet.fail(error);
  }
}

/** Shows that the server is alive, and frees the place of a client that is gone or asks for nothing. */
function watch(socket: WebSocket, outlet: Outlet, conversation: Conversation): void {
  let silences = 0;
  socket.on("pong", () => {
    silences = 0;
  });
  const heartbeat = setInterval(() => {
    // While reading is paused, the client's pongs wait behind its ciphertexts.
    if (!socket.isPaused && ++silences > HEARTBEAT.misses) socket.terminate();
    else if (!conversation.hasJob)
      outlet.fail(new VeilcastError("bad-message", "No job came in time."));
    else {
      socket.ping();
      outlet.notify(encodeControl({ type: "alive" }));
    }
  }, HEARTBEAT.ms);
  socket.once("close", () => clearInterval(heartbeat));
}
