import type { Control } from "../../../web/sdk/protocol/control.ts";
import type { Feed } from "../../../web/sdk/protocol/manifest.ts";
import type { Upload } from "../../planner/flow.ts";
import type { Plan } from "../../planner/plan.ts";
import { turnOf } from "../../planner/task.ts";
import type { Need } from "../runner.ts";
import type { Frame } from "./publisher.ts";

/** The moments that wait for a viewer that is slower than another. Older ones pass it by. */
export const BACKLOG = 4;

/** What each input showed at one time. */
export interface Moment {
  plan: Plan;
  inputs: ({ publisher: string; frame: Frame | undefined; isNew: boolean } | undefined)[];
}

/** A viewer's place in a stream. */
export class Watcher {
  readonly order: Control<"watch">;
  readonly publicKey: Uint8Array;
  readonly #onAsk: () => void;
  readonly #backlog: Moment[] = [];
  #hasAsked = false;
  #wake: (() => void) | undefined;
  #end: unknown;

  constructor(order: Control<"watch">, publicKey: Uint8Array, onAsk: () => void) {
    this.order = order;
    this.publicKey = publicKey;
    this.#onAsk = onAsk;
  }

  get isWaiting(): boolean {
    return this.#wake !== undefined;
  }

  /** The next moment's ciphertexts. After the last, it throws why the stream ended. */
  async next(): Promise<(need: Need) => Upload> {
    this.#hasAsked = true;
    if (this.#backlog.length === 0 && !this.#end) {
      await new Promise<void>((wake) => {
        this.#wake = wake;
        this.#onAsk();
      });
    }
    const moment = this.#backlog.shift();
    if (!moment) throw this.#end;
    return (need) => this.#uploadOf(moment, need);
  }

  show(moment: Moment): void {
    if (this.#hasAsked && this.#backlog.push(moment) > BACKLOG) this.#backlog.shift();
    this.#rouse();
  }

  end(reason: unknown): void {
    this.#end ??= reason;
    this.#rouse();
  }

  #rouse(): void {
    this.#wake?.();
    this.#wake = undefined;
  }

  #uploadOf({ plan, inputs }: Moment, { tile, feed = 0, count }: Need): Upload {
    const { input, encoding } = plan.manifest.feeds[feed];
    const [shown, { late, except }] = [inputs[input], this.order];
    const counts = shown && shown.publisher !== except && (shown.isNew || late === "hold");
    return (counts && shown.frame?.[tile][feed]) || blank(encoding, count, plan.scheme.degree);
  }
}

/** Zeros, or the nearest value in range. With a c1 of zero, it decrypts so under any key. */
function blank(encoding: Feed["encoding"], count: number, degree: number): Upload {
  const turn =
    "table" in encoding
      ? encoding.table[0]
      : turnOf(
          (Math.max(encoding.low, Math.min(encoding.high, 0)) -
            (encoding.low + encoding.high) / 2) *
            encoding.gain,
        );
  return {
    c0: new Uint32Array(count).fill(turn),
    liveC1: () => new Uint32Array(degree),
    c1: () => new BigInt64Array(degree),
  };
}
