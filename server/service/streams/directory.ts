import { grantOf } from "../../../web/sdk/credentials.ts";
import { VeilcastError } from "../../../web/sdk/errors.ts";
import type { Control } from "../../../web/sdk/protocol/control.ts";
import { checkShape } from "../../../web/sdk/protocol/limits.ts";
import type { Outlet } from "../outbox.ts";
import { conflict, Stream, type StreamServices } from "./stream.ts";

/**
 * The streams, each under its grant. A grant follows from a ticket and a ticket from the owner's
 * key, so there are no names to take and no accounts to keep.
 */
export class Directory {
  readonly #services: StreamServices;
  readonly #streams = new Map<string, Stream>();

  constructor(services: StreamServices) {
    this.#services = services;
  }

  get size(): number {
    return this.#streams.size;
  }

  /** Throws at once what can be known without a camera. */
  watch(
    order: Control<"watch">,
    publicKey: Uint8Array,
    signal: AbortSignal,
  ): ReturnType<Stream["watch"]> {
    signal.throwIfAborted();
    const { name, preset } = this.#services.catalogue.pipeline(order.pipeline);
    if (preset !== "video") {
      const message = `A stream runs on the preset video, and "${name}" needs ${preset}.`;
      throw new VeilcastError("cannot-plan", message);
    }
    const stream = this.#stream(grantOf(order.ticket));
    const other = stream.leader?.order ?? order;
    if ((["pipeline", "lane", "publicKey"] as const).some((term) => other[term] !== order[term]))
      throw conflict(
        `Another viewer runs "${other.pipeline}" on this stream, or runs it otherwise.`,
      );
    return stream.watch(order, publicKey, signal);
  }

  publish(order: Control<"publish">, outlet: Outlet): ReturnType<Stream["publish"]> {
    outlet.signal.throwIfAborted();
    checkShape(order);
    return this.#stream(order.grant).publish(order, outlet);
  }

  #stream(grant: string): Stream {
    const stream =
      this.#streams.get(grant) ?? new Stream(this.#services, () => this.#streams.delete(grant));
    this.#streams.set(grant, stream);
    return stream;
  }
}
