import { setTimeout } from "node:timers/promises";
import type { FastifyBaseLogger } from "fastify";
import type { WebSocket } from "ws";
import { VeilcastError } from "../../web/sdk/errors.ts";
import { shutDown } from "../engines/pool.ts";
import type { Services } from "./conversation.ts";
import type { Limits } from "./limits.ts";
import { Caller } from "./socket.ts";

/** The sockets that have been let in. */
export class Switchboard {
  readonly #limits: Limits;
  readonly #callers = new Set<Caller>();
  #isDraining = false;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  get size(): number {
    return this.#callers.size;
  }

  /** Why no socket can come in now, if none can. */
  get refusal(): VeilcastError | undefined {
    const { connections } = this.#limits;
    if (this.#isDraining) return shutDown();
    if (this.size < connections) return undefined;
    return new VeilcastError("busy", `The server is at its limit of ${connections} connections.`);
  }

  add(socket: WebSocket, services: Services, log: FastifyBaseLogger): void {
    const caller = new Caller(socket, services, this.#limits.idleMs, log);
    this.#callers.add(caller);
    void caller.closed.then(() => this.#callers.delete(caller));
  }

  /** Resolves when every client has had its answers and left, or its time is up. */
  async drain(): Promise<void> {
    this.#isDraining = true;
    const callers = [...this.#callers];
    for (const caller of callers) caller.drain();
    await Promise.race([
      Promise.all(callers.map(({ closed }) => closed)),
      setTimeout(this.#limits.drainMs, undefined, { ref: false }),
    ]);
  }
}
