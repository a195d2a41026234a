import { setTimeout } from "node:timers/promises";
import { MessageKind } from "#wasm";
import { VeilcastError } from "../../web/sdk/errors.ts";
import { ClientControl, decodeControl, kindOf } from "../../web/sdk/protocol/control.ts";
import { MAX_WINDOW } from "../../web/sdk/protocol/limits.ts";
import type { Engine } from "../engines/engine.ts";
import type { Plan } from "../planner/plan.ts";
import type { Scheme } from "../scheme.ts";
import type { Catalogue } from "./catalogue.ts";
import { Client, outOfOrder } from "./client.ts";
import { Outbox, type Outlet } from "./outbox.ts";
import { Runner } from "./runner.ts";

/** What a connection draws on. */
export interface Services {
  engineFor(scheme: Scheme): Promise<Engine>;
  catalogue: Catalogue;
  /** The most bytes of masks to prepare ahead for one connection. */
  bankBytes: number;
}

type Control<Type> = Extract<ClientControl, { type: Type }>;

const JOB_INTERVAL_MS = 100;
/** The live lane needs no engine, and a window that covers a distant link's round trip. */
const LIVE = { name: "wasm", concurrency: 7 };

/** The server's side of `docs/protocol.md`, for one client. */
export class Conversation {
  readonly #services: Services;
  readonly #outbox: Outbox;
  readonly #signal: AbortSignal;
  readonly #clients = new Map<Scheme, Client>();
  /** Key pieces belong to the preset of the latest seed. */
  #keyed: Client | undefined;
  #runner: Runner | undefined;
  /** The batch that is waiting for a ciphertext. */
  #batch: AsyncGenerator<void, void, Uint8Array> | undefined;
  #lastJobAt = Number.NEGATIVE_INFINITY;
  #asked = false;

  constructor(services: Services, outlet: Outlet) {
    this.#services = services;
    this.#outbox = new Outbox(outlet);
    this.#signal = outlet.signal;
  }

  /** Whether a job has been planned, even if its engine is still starting. */
  get hasJob(): boolean {
    return this.#asked;
  }

  /** Resolves when the next message can be taken, which is what holds a fast client back. */
  async receive(message: Uint8Array): Promise<void> {
    const kind = kindOf(message);
    if (kind === MessageKind.KeyPiece) return this.#keyPiece(message);
    if (kind === MessageKind.Ciphertext || kind === MessageKind.PublicCiphertext)
      return this.#advance(message);
    if (kind !== MessageKind.Control) throw outOfOrder("A reply");
    const control = decodeControl(ClientControl, message);
    if (control.type === "job") return this.#job(control);
    return control.type === "seed" ? this.#seed(control) : this.#frames(control);
  }

  async #job(job: Control<"job">): Promise<void> {
    if (this.#batch) throw outOfOrder("A job");
    await this.#outbox.drained();
    // Planning holds up every client, so each may ask for it only so often.
    await setTimeout(Math.max(0, this.#lastJobAt + JOB_INTERVAL_MS - performance.now()));
    this.#lastJobAt = performance.now();
    try {
      await this.#accept(this.#services.catalogue.plan(job));
    } catch (error) {
      if (!(error instanceof VeilcastError)) throw error;
      await this.#outbox.say({ type: "refused", code: error.code, message: error.message });
    }
  }

  async #accept(plan: Plan): Promise<void> {
    const { scheme, manifest } = plan;
    this.#asked = true;
    const { name, concurrency } =
      manifest.lane === "live" ? LIVE : await this.#services.engineFor(scheme);
    // Enough to keep every worker busy while replies travel.
    const window = Math.min(MAX_WINDOW, 2 * concurrency + 2);
    this.#runner = new Runner(plan, this.#clientFor(scheme), this.#outbox, window);
    await this.#outbox.say({ type: "accepted", manifest, engine: name, window });
  }

  #seed({ preset, seed }: Control<"seed">): void {
    const [scheme, client] = [...this.#clients].find(([{ name }]) => name === preset) ?? [];
    if (!scheme || !client) throw outOfOrder("A seed");
    client.setSeed(Uint8Array.from(seed));
    this.#keyed = client;
    // It starts while the keys arrive. A failure is reported to the job that needs it.
    this.#services.engineFor(scheme).catch(() => {});
  }

  #keyPiece(message: Uint8Array): Promise<void> {
    if (!this.#keyed) throw outOfOrder("A key piece");
    return this.#outbox.credit({ type: "keys", pieces: this.#keyed.addKeyPiece(message) });
  }

  #frames({ count }: Control<"frames">): Promise<void> {
    const runner = this.#runner;
    const ready = runner && this.#clientFor(runner.plan.scheme).isReady(runner.plan.manifest.lane);
    if (!ready || this.#batch) throw outOfOrder("A batch of frames");
    if (count > runner.plan.manifest.batch) {
      throw new VeilcastError("bad-message", "A batch has more frames than the manifest allows.");
    }
    this.#batch = runner.batch(count);
    return this.#advance(new Uint8Array());
  }

  async #advance(message: Uint8Array): Promise<void> {
    if (!this.#batch) throw outOfOrder("A ciphertext");
    if ((await this.#batch.next(message)).done) this.#batch = undefined;
  }

  #clientFor(scheme: Scheme): Client {
    const { engineFor, bankBytes } = this.#services;
    const client =
      this.#clients.get(scheme) ??
      new Client({
        scheme,
        startEngine: () => engineFor(scheme),
        bankBytes,
        onBank: (bank) => this.#outbox.notify({ type: "bank", ...bank }),
        signal: this.#signal,
      });
    this.#clients.set(scheme, client);
    return client;
  }
}
