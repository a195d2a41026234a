import type { Control } from "../../../web/sdk/protocol/control.ts";
import type { Upload } from "../../planner/flow.ts";
import { layoutOf, type Plan } from "../../planner/plan.ts";
import type { Outlet } from "../outbox.ts";

/** One input's ciphertexts, by tile and by the number of their feed. */
export type Frame = Upload[][];

/** The memory that one input's frame takes, or by default all the inputs'. */
export function frameBytes(plan: Plan, input?: number): number {
  const feeds = plan.manifest.feeds.filter((feed) => (input ?? feed.input) === feed.input);
  // Each has its message, and c0 and c1 as words.
  return layoutOf(plan, 1).tiles * feeds.length * 12 * plan.scheme.degree;
}

/** A camera's place in a stream. */
export class Publisher {
  readonly order: Control<"publish">;
  readonly outlet: Outlet;
  /** Nothing until it has a seat. */
  input: number | undefined;
  /** Whether the other inputs wait for its next frame. */
  isPunctual = true;
  last: Frame | undefined;
  readonly #onOffer: () => void;
  #offered: { frame: Frame; taken(): void } | undefined;

  constructor(order: Control<"publish">, outlet: Outlet, onOffer: () => void) {
    this.order = order;
    this.outlet = outlet;
    this.#onOffer = onOffer;
    outlet.signal.addEventListener("abort", () => this.#offered?.taken());
  }

  get hasFrame(): boolean {
    return this.#offered !== undefined;
  }

  /** Resolves once the frame is taken, or the connection has ended. */
  offer(frame: Frame): Promise<void> {
    return new Promise((taken) => {
      if (this.outlet.signal.aborted) return taken();
      [this.#offered, this.isPunctual] = [{ frame, taken }, true];
      this.#onOffer();
    });
  }

  /** Makes the offered frame the last one, and says if there was one. */
  take(): boolean {
    const offered = this.#offered;
    [this.#offered, this.last] = [undefined, offered?.frame ?? this.last];
    offered?.taken();
    return offered !== undefined;
  }
}
