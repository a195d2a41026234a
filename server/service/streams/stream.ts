import { EventEmitter, once } from "node:events";
import { VeilcastError } from "../../../web/sdk/errors.ts";
import type { Control } from "../../../web/sdk/protocol/control.ts";
import type { Plan } from "../../planner/plan.ts";
import type { Catalogue } from "../catalogue.ts";
import type { Budget } from "../limits.ts";
import type { Outlet } from "../outbox.ts";
import { frameBytes, Publisher } from "./publisher.ts";
import { BACKLOG, Watcher } from "./watcher.ts";

/** How long a frame waits for the other inputs'. One that misses this is not waited for again. */
const PATIENCE_MS = 400;
/** Besides a backlog: a frame that arrives, and the last one. */
const HELD_FRAMES = BACKLOG + 2;

export interface StreamServices {
  catalogue: Catalogue;
  held: Budget;
}

/** What a stream runs, once it has a viewer to name the pipeline and a camera to set the size. */
export interface Programme {
  plan: Plan;
  publicKey: Uint8Array;
}

/** Cameras and viewers that have met. It lasts until the last of either has gone. */
export class Stream {
  readonly #services: StreamServices;
  readonly #onEnd: () => void;
  readonly #watchers = new Set<Watcher>();
  readonly #publishers = new Set<Publisher>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #programme: Programme | undefined;
  #end: unknown;
  #patience: NodeJS.Timeout | undefined;

  constructor(services: StreamServices, onEnd: () => void) {
    this.#services = services;
    this.#onEnd = onEnd;
  }

  /** The viewer that the others must agree with. */
  get leader(): Watcher | undefined {
    return this.#watchers.values().next().value;
  }

  async watch(
    order: Control<"watch">,
    publicKey: Uint8Array,
    signal: AbortSignal,
  ): Promise<Programme & { watcher: Watcher }> {
    const watcher = new Watcher(order, publicKey, () => this.#advance());
    this.#watchers.add(watcher);
    signal.addEventListener("abort", () => {
      watcher.end(signal.reason);
      this.#watchers.delete(watcher);
      this.#left(this.#watchers, paused("Nobody is watching the stream."));
    });
    return { ...(await this.#started(signal)), watcher };
  }

  async publish(
    order: Control<"publish">,
    outlet: Outlet,
  ): Promise<Programme & { publisher: Publisher }> {
    const publisher = new Publisher(order, outlet, () => this.#advance());
    const { signal } = outlet;
    const earlier = [...this.#publishers].find((each) => each.order.publisher === order.publisher);
    this.#publishers.add(publisher);
    earlier?.outlet.fail(paused("The camera has come back on another connection."));
    const leave = (): void => {
      if (!this.#publishers.delete(publisher)) return;
      const ended = new VeilcastError("ended", "The stream's last camera has closed.");
      const lost = signal.reason?.code !== "closed";
      this.#left(this.#publishers, lost ? paused("The stream's camera was lost.") : ended);
    };
    signal.addEventListener("abort", leave);
    try {
      const programme = await this.#started(signal);
      this.#seat(publisher, programme.plan);
      return { ...programme, publisher };
    } catch (error) {
      leave();
      throw error;
    }
  }

  async #started(signal: AbortSignal): Promise<Programme> {
    this.#plan();
    if (!this.#programme && !this.#end) await once(this.#changes, "change", { signal });
    if (this.#end) throw this.#end;
    return this.#programme as Programme;
  }

  #plan(): void {
    const [{ leader }, [camera]] = [this, this.#publishers];
    if (this.#programme || !leader || !camera) return;
    const [{ pipeline, lane, publicKey }, { width, height, channels }] = [
      leader.order,
      camera.order,
    ];
    try {
      const order = { pipeline, lane, publicKey, width, height, channels };
      this.#programme = { plan: this.#services.catalogue.plan(order), publicKey: leader.publicKey };
      this.#changes.emit("change");
    } catch (error) {
      this.#finish(error);
    }
  }

  #seat(publisher: Publisher, plan: Plan): void {
    const [{ order, outlet }, { shape, manifest }] = [publisher, plan];
    const [size, wanted] = [order, shape].map((of) => `${of.width}×${of.height}×${of.channels}`);
    if (size !== wanted) throw conflict(`This stream takes frames of ${wanted}, and not ${size}.`);
    if (order.publicKey !== (manifest.c1Bits !== undefined))
      throw conflict("Cameras and a conference's members cannot share a stream.");
    const taken = [...this.#publishers].map(({ input }) => input);
    const free = [...Array(manifest.inputs).keys()].filter((input) => !taken.includes(input));
    const input = order.input ?? free[0];
    if (!free.includes(input)) {
      const offer = free.length > 0 ? `only ${free.join(", ")}` : "none";
      throw conflict(`Of this stream's ${manifest.inputs} input(s), ${offer} can be had.`);
    }
    this.#services.held.take(HELD_FRAMES * frameBytes(plan, input), outlet.signal);
    publisher.input = input;
  }

  /** Makes a moment, once a viewer wants one and every punctual camera has a frame. */
  #advance(): void {
    const seated = [...this.#publishers].filter(({ input }) => input !== undefined);
    const isWanted = [...this.#watchers].some(({ isWaiting }) => isWaiting);
    const plan = this.#programme?.plan;
    const canGo = plan && isWanted && seated.some(({ hasFrame }) => hasFrame);
    if (canGo && seated.some(({ isPunctual, hasFrame }) => isPunctual && !hasFrame)) {
      this.#patience ??= setTimeout(() => {
        for (const publisher of this.#publishers) publisher.isPunctual &&= publisher.hasFrame;
        this.#advance();
      }, PATIENCE_MS);
      return;
    }
    clearTimeout(this.#patience);
    this.#patience = undefined;
    if (!canGo) return;
    const inputs = Array.from({ length: plan.manifest.inputs }, (_, at) => {
      const camera = seated.find(({ input }) => input === at);
      return (
        camera && { isNew: camera.take(), frame: camera.last, publisher: camera.order.publisher }
      );
    });
    for (const watcher of this.#watchers) watcher.show({ plan, inputs });
  }

  #left(side: Set<unknown>, reason: VeilcastError): void {
    const isDeserted = this.#watchers.size + this.#publishers.size === 0;
    if (isDeserted || (this.#programme && side.size === 0)) this.#finish(reason);
    else this.#advance();
  }

  #finish(reason: unknown): void {
    if (this.#end) return;
    this.#end = reason;
    clearTimeout(this.#patience);
    this.#onEnd();
    this.#changes.emit("change");
    for (const watcher of this.#watchers) watcher.end(reason);
    if (this.#programme) for (const { outlet } of this.#publishers) outlet.fail(reason);
  }
}

export function conflict(message: string): VeilcastError {
  return new VeilcastError("stream-conflict", message);
}

function paused(message: string): VeilcastError {
  return new VeilcastError("stream-paused", message);
}
