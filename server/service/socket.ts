import { on, setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { FastifyBaseLogger } from "fastify";
import type { WebSocket } from "ws";
import { VeilcastError } from "../../web/sdk/errors.ts";
import { encodeControl } from "../../web/sdk/protocol/control.ts";
import { HEARTBEAT, MAX_MESSAGE_BYTES } from "../../web/sdk/protocol/limits.ts";
import { shutDown } from "../engines/pool.ts";
import { Conversation, type Services } from "./conversation.ts";
import type { Outlet } from "./outbox.ts";

const [NORMAL_CLOSURE, GOING_AWAY, POLICY_VIOLATION] = [1000, 1001, 1008];
/** Reading pauses while this many messages wait, and TCP then holds the client back. */
const WAITING_MESSAGES = 16;
/** Endings that are nobody's fault. */
const ORDINARY = ["shutting-down", "idle", "stream-paused", "ended"];

/** Tells the client why, and closes. */
export function turnAway(socket: WebSocket, { code, message }: VeilcastError): void {
  socket.send(encodeControl({ type: "failed", code, message }));
  socket.close(ORDINARY.includes(code) ? GOING_AWAY : POLICY_VIOLATION);
  // The client's own close lies behind whatever it has already sent.
  socket.resume();
}

/** One client's socket and its conversation. No failure in it reaches beyond that socket. */
export class Caller {
  readonly closed: Promise<unknown>;
  readonly #socket: WebSocket;
  readonly #services: Services;
  readonly #log: FastifyBaseLogger;
  readonly #ended = new AbortController();
  readonly #conversation: Conversation;
  /** Heartbeats since the client was last heard, and since anything useful passed. */
  readonly #beats = { silent: 0, idle: 0 };
  #isDraining = false;

  constructor(socket: WebSocket, services: Services, idleMs: number, log: FastifyBaseLogger) {
    [this.#socket, this.#services, this.#log] = [socket, services, log];
    setMaxListeners(0, this.#ended.signal);
    this.#conversation = new Conversation(services, this.#outlet());
    const heartbeat = setInterval(() => this.#beat(idleMs), HEARTBEAT.ms);
    socket.on("pong", () => {
      this.#beats.silent = 0;
    });
    this.closed = new Promise<number>((resolve) => socket.once("close", resolve)).then((code) => {
      clearInterval(heartbeat);
      const onPurpose = code === NORMAL_CLOSURE || code === GOING_AWAY;
      this.#ended.abort(
        new VeilcastError(onPurpose ? "closed" : "connection-lost", "It has gone."),
      );
      log.info({ code }, "connection closed");
    });
    this.#listen().catch((error) => this.#fail(clientsFault(error) ?? error));
  }

  /** Answers the batches that have begun, and then sends the client away. */
  drain(): void {
    this.#isDraining = true;
    if (this.#conversation.isInBatch) return;
    const leave = (): void => this.#fail(shutDown());
    this.#conversation.drained().then(leave, leave);
  }

  async #listen(): Promise<void> {
    const { signal } = this.#ended;
    const messages = on(this.#socket, "message", { signal, highWaterMark: WAITING_MESSAGES });
    for await (const [message, isBinary] of messages) {
      if (signal.aborted) break;
      if (!isBinary) throw new VeilcastError("bad-message", "Messages must be binary.");
      this.#services.metrics.bytes.inc({ direction: "up" }, message.length);
      if (this.#isDraining && !this.#conversation.isInBatch) continue;
      // On a slow uplink, pongs wait behind the messages.
      Object.assign(this.#beats, { silent: 0, idle: 0 });
      await this.#conversation.receive(message);
      if (this.#isDraining) this.drain();
      // Messages that are already waiting must not keep other clients from their turn.
      await setImmediate();
    }
  }

  #outlet(): Outlet {
    const socket = this.#socket;
    return {
      signal: this.#ended.signal,
      send: (message) => {
        this.#services.metrics.bytes.inc({ direction: "down" }, message.length);
        // A send fails only on a socket that is closing, which ends the conversation anyway.
        return new Promise((resolve) =>
          socket.send(message, () => {
            this.#beats.idle = 0;
            resolve();
          }),
        );
      },
      notify(message) {
        if (socket.bufferedAmount < MAX_MESSAGE_BYTES) socket.send(message);
      },
      fail: (cause) => this.#fail(cause),
    };
  }

  #fail(cause: unknown): void {
    if (this.#ended.signal.aborted) return;
    const ours = cause instanceof VeilcastError;
    const error = ours ? cause : new VeilcastError("internal", "The server failed.");
    const { code, message: reason } = error;
    this.#ended.abort(error);
    this.#services.metrics.endings.inc({ code });
    if (!ours) this.#log.error({ err: cause }, "connection failed");
    else if (!ORDINARY.includes(code)) this.#log.warn({ code, reason }, "connection failed");
    turnAway(this.#socket, error);
  }

  /** Shows that the server is alive, and frees the place of a client that is gone or does nothing. */
  #beat(idleMs: number): void {
    const [socket, beats, { role, isWorking }] = [this.#socket, this.#beats, this.#conversation];
    // While reading is paused, the client's pongs are not read either.
    if (!socket.isPaused) beats.silent++;
    beats.idle++;
    if (beats.silent > HEARTBEAT.misses) socket.terminate();
    else if (!role) this.#fail(new VeilcastError("bad-message", "No job came in time."));
    // Cameras and viewers are there to wait for each other.
    else if (role === "job" && !isWorking && (beats.idle - 1) * HEARTBEAT.ms >= idleMs)
      this.#fail(new VeilcastError("idle", "The connection had nothing to do for too long."));
    else {
      socket.ping();
      this.#outlet().notify(encodeControl({ type: "alive" }));
    }
  }
}

/** ws refuses a message that is too long, or badly framed, before the conversation sees it. */
function clientsFault(error: unknown): VeilcastError | undefined {
  const { code = "", message } = Object(error) as NodeJS.ErrnoException;
  if (!String(code).startsWith("WS_ERR_")) return undefined;
  return new VeilcastError(code.endsWith("_LENGTH") ? "too-large" : "bad-message", message);
}
