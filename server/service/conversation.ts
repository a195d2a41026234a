import { setTimeout } from "node:timers/promises";
import { MessageKind } from "#wasm";
import { parsing, VeilcastError } from "../../web/sdk/errors.ts";
import {
  ClientControl,
  decodeControl,
  encodeControl,
  kindOf,
  type ServerControl,
} from "../../web/sdk/protocol/control.ts";
import { MAX_WINDOW } from "../../web/sdk/protocol/limits.ts";
import { type Engine, type KeySet, Urgency } from "../engines/engine.ts";
import type { Plan } from "../planner/plan.ts";
import { aligned, type Scheme } from "../scheme.ts";
import type { Catalogue } from "./catalogue.ts";
import { MaskBank } from "./mask-bank.ts";

/** What all connections share. */
export interface Services {
  scheme: Scheme;
  engine: Engine;
  catalogue: Catalogue;
  bankCapacity: number;
}

/** The way back to a client. */
export interface Outlet {
  /** Resolves once the message has left. */
  send(message: Uint8Array): Promise<void>;
  /** Sends a message that can be dropped if the client is not keeping up. */
  notify(message: Uint8Array): void;
  fail(error: unknown): void;
  /** Aborts when the connection ends. */
  signal: AbortSignal;
}

/** The share of a tile's time that its mask takes, for reporting progress. */
const MASK_SHARE = 0.85;
const JOB_INTERVAL_MS = 100;

/** The server's side of `docs/protocol.md`, for one client. */
export class Conversation {
  readonly #services: Services;
  readonly #outlet: Outlet;
  readonly #keys = { pieces: [] as Uint8Array[] } satisfies KeySet;
  /** Enough to keep every worker busy while replies travel. */
  readonly #window: number;
  /** The replies that have not yet left, oldest first. */
  readonly #unanswered: Promise<void>[] = [];
  #seed: Uint8Array | undefined;
  #plan: Plan | undefined;
  #bank: MaskBank | undefined;
  #lastJobAt = Number.NEGATIVE_INFINITY;
  #counter = 0;
  #tile = 0;

  constructor(services: Services, outlet: Outlet) {
    this.#services = services;
    this.#outlet = outlet;
    this.#window = Math.min(MAX_WINDOW, 2 * services.engine.concurrency + 2);
    outlet.signal.addEventListener("abort", () => services.engine.forget(this.#keys));
  }

  get hasJob(): boolean {
    return this.#plan !== undefined;
  }

  /** Resolves when the next message can be taken, which is what holds a fast client back. */
  async receive(message: Uint8Array): Promise<void> {
    const kind = kindOf(message);
    if (kind === MessageKind.KeyPiece) return this.#keyPiece(message);
    if (kind === MessageKind.Ciphertext) return this.#ciphertext(message);
    if (kind !== MessageKind.Control) throw outOfOrder("A reply");
    const control = decodeControl(ClientControl, message);
    if (control.type === "job") return this.#job(control);
    if (this.#seed) throw outOfOrder("A second hello");
    this.#seed = Uint8Array.from(control.seed);
  }

  async #job(job: Extract<ClientControl, { type: "job" }>): Promise<void> {
    if (!this.#seed || this.#tile !== 0) throw outOfOrder("A job");
    await this.#unanswered.at(-1);
    // Planning holds up every client, so each may ask for it only so often.
    await setTimeout(Math.max(0, this.#lastJobAt + JOB_INTERVAL_MS - performance.now()));
    this.#lastJobAt = performance.now();
    const { catalogue, engine } = this.#services;
    try {
      this.#plan = catalogue.plan(job);
    } catch (error) {
      if (!(error instanceof VeilcastError)) throw error;
      return this.#say({ type: "refused", code: error.code, message: error.message });
    }
    await this.#say({
      type: "accepted",
      manifest: this.#plan.manifest,
      engine: engine.name,
      window: this.#window,
    });
  }

  async #keyPiece(message: Uint8Array): Promise<void> {
    const [{ scheme, engine, bankCapacity: capacity }, { pieces }] = [this.#services, this.#keys];
    if (!this.#seed || !this.#plan || this.#bank) throw outOfOrder("A key piece");
    parsing("A key piece", () => scheme.bridge.keyPiece(message, pieces.length));
    pieces.push(message);
    await this.#say({ type: "keys", pieces: pieces.length });
    if (pieces.length < scheme.preset.keyPieces) return;
    const onChange = (ready: number): void =>
      this.#outlet.notify(encodeControl({ type: "bank", ready, capacity }));
    this.#bank = new MaskBank({
      scheme,
      engine,
      keys: this.#keys,
      seed: this.#seed,
      capacity,
      signal: this.#outlet.signal,
      onChange,
    });
  }

  async #ciphertext(message: Uint8Array): Promise<void> {
    const [seed, plan, bank, counter, tile] = [
      this.#seed,
      this.#plan,
      this.#bank,
      this.#counter,
      this.#tile,
    ];
    if (!seed || !plan || !bank) throw outOfOrder("A ciphertext");
    const c0 = parsing("A ciphertext", () =>
      this.#services.scheme.bridge.c0(
        message,
        seed,
        BigInt(counter),
        plan.layout.samples(tile),
        plan.widths.up,
      ),
    );
    this.#counter++;
    this.#tile = (tile + 1) % plan.layout.tiles;
    await this.#unanswered.at(-this.#window);

    const answers = this.#answer(plan, bank, c0, counter, tile);
    const sent = Promise.all([answers, this.#unanswered.at(-1)]).then(async ([messages]) => {
      await Promise.all(messages.map((answer) => this.#outlet.send(answer)));
      this.#unanswered.shift();
    });
    sent.catch((error: unknown) => this.#outlet.fail(error));
    this.#unanswered.push(sent);
  }

  async #answer(
    plan: Plan,
    bank: MaskBank,
    c0: Uint32Array,
    counter: number,
    tile: number,
  ): Promise<Uint8Array[]> {
    const { scheme, engine } = this.#services;
    const report = (done: number): void =>
      this.#outlet.notify(encodeControl({ type: "progress", counter, done }));
    const mask = await bank.take((done) => report(MASK_SHARE * done));
    const finished = await engine.run({
      program: plan.finish,
      keys: this.#keys,
      inputs: [...mask.outputs, ...plan.phases(c0)],
      urgency: Urgency.reply,
      signal: this.#outlet.signal,
      onProgress: (done) => report(MASK_SHARE + (1 - MASK_SHARE) * done),
    });
    const limbs = new BigUint64Array(aligned(finished.outputs[0]));
    return [
      encodeControl({ type: "cost", prepareMs: tenths(mask.ms), finishMs: tenths(finished.ms) }),
      scheme.bridge.reply(
        limbs,
        BigInt(counter),
        plan.layout.results(tile),
        plan.widths.c0,
        plan.widths.c1,
      ),
    ];
  }

  #say(control: ServerControl): Promise<void> {
    return this.#outlet.send(encodeControl(control));
  }
}

function outOfOrder(what: string): VeilcastError {
  return new VeilcastError("bad-message", `${what} came out of order.`);
}

function tenths(value: number): number {
  return Math.round(10 * value) / 10;
}
