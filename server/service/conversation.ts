import { setTimeout } from "node:timers/promises";
import { MessageKind } from "#wasm";
import { VeilcastError } from "../../web/sdk/errors.ts";
import {
  ClientControl,
  type Control,
  decodeControl,
  kindOf,
} from "../../web/sdk/protocol/control.ts";
import { MAX_WINDOW } from "../../web/sdk/protocol/limits.ts";
import type { Manifest } from "../../web/sdk/protocol/manifest.ts";
import type { Engine } from "../engines/engine.ts";
import type { Plan } from "../planner/plan.ts";
import type { Scheme } from "../scheme.ts";
import type { Catalogue } from "./catalogue.ts";
import { Client, outOfOrder } from "./client.ts";
import { type Desk, jobDesk, publishDesk, watchDesk } from "./desks.ts";
import { Intake } from "./intake.ts";
import type { KeyStore } from "./keys/store.ts";
import type { Budget } from "./limits.ts";
import type { Metrics } from "./metrics.ts";
import { Outbox, type Outlet } from "./outbox.ts";
import { Runner } from "./runner.ts";
import type { Directory } from "./streams/directory.ts";
import { frameBytes } from "./streams/publisher.ts";

/** What a connection draws on. */
export interface Services {
  engineFor(scheme: Scheme): Promise<Engine>;
  catalogue: Catalogue;
  keyStore: KeyStore;
  streams: Directory;
  /** For masks made ahead. */
  banks: Budget;
  held: Budget;
  metrics: Metrics;
}

interface Job {
  manifest: Manifest;
  /** Which input a publisher feeds. */
  input?: number;
  desk: Desk;
  isReady(): boolean;
}

const MAX_CONTROL_BYTES = 4096;
const JOB_INTERVAL_MS = 100;
/** The live lane needs no engine, and a window that covers a distant link's round trip. */
const LIVE = { name: "wasm", concurrency: 7 };

/** The server's side of `docs/protocol.md`, for one client. */
export class Conversation {
  /** What the client has asked for, even if it has yet to start. A stream's party stays one. */
  role: "job" | "watch" | "publish" | undefined;
  readonly #services: Services;
  readonly #outlet: Outlet;
  readonly #outbox: Outbox;
  readonly #clients = new Map<Scheme, Client>();
  /** Key pieces belong to the preset of the latest seed. */
  #keyed: Client | undefined;
  #job: Job | undefined;
  /** An order to watch, which the owner's public key must follow. */
  #watch: Control<"watch"> | undefined;
  /** The batch that is waiting for a ciphertext. */
  #batch: ReturnType<Desk> | undefined;
  #lastJobAt = Number.NEGATIVE_INFINITY;
  #held = { bytes: 0, giveBack() {} };

  constructor(services: Services, outlet: Outlet) {
    this.#services = services;
    this.#outlet = outlet;
    this.#outbox = new Outbox(outlet);
  }

  /** Whether the server owes the client an answer that needs nothing more from it. */
  get isWorking(): boolean {
    return this.#outbox.owes;
  }

  /** Whether a batch of the client's own has begun and not yet all arrived. */
  get isInBatch(): boolean {
    return this.role === "job" && this.#batch !== undefined;
  }

  /** Resolves when every answer so far is on its way. */
  drained(): Promise<void> {
    return this.#outbox.drained();
  }

  /** Resolves when the next message can be taken, which is what holds a fast client back. */
  async receive(message: Uint8Array): Promise<void> {
    const kind = kindOf(message);
    if (kind === MessageKind.KeyPiece) return this.#keyPiece(message);
    if (kind === MessageKind.Ciphertext || kind === MessageKind.PublicCiphertext)
      return this.#advance(message);
    if (kind === MessageKind.PublicKey) return this.#publicKey(message);
    if (kind !== MessageKind.Control) throw outOfOrder("A reply");
    if (message.length > MAX_CONTROL_BYTES)
      throw new VeilcastError("too-large", `A control message is past ${MAX_CONTROL_BYTES} bytes.`);
    const control = decodeControl(ClientControl, message);
    if (control.type === "seed") return this.#seed(control);
    if (control.type === "frames") return this.#frames(control);
    const mayChange = this.role === "job" && control.type === "job" && !this.#batch;
    if (this.role && !mayChange) throw outOfOrder("A job");
    this.role = control.type;
    if (control.type === "watch") this.#watch = control;
    else if (control.type === "job") await this.#orRefuse(() => this.#process(control));
    else await this.#publish(control);
  }

  async #process(order: Control<"job">): Promise<void> {
    await this.#outbox.drained();
    // Planning holds up every client, so each may ask for it only so often.
    await setTimeout(Math.max(0, this.#lastJobAt + JOB_INTERVAL_MS - performance.now()));
    this.#lastJobAt = performance.now();
    const plan = this.#services.catalogue.plan(order);
    await this.#run(plan, (runner, { intake }) => jobDesk(runner, intake, this.#outbox));
  }

  async #publicKey(publicKey: Uint8Array): Promise<void> {
    const order = this.#watch;
    if (!order) throw outOfOrder("A public key");
    this.#watch = undefined;
    const joined = this.#services.streams.watch(order, publicKey, this.#outlet.signal);
    void this.#outbox.credit({ type: "waiting" });
    const { plan, watcher } = await joined;
    await this.#run(plan, (runner) => watchDesk(runner, watcher, this.#outbox));
  }

  async #publish(order: Control<"publish">): Promise<void> {
    const { plan, publicKey, publisher } = await this.#services.streams.publish(
      order,
      this.#outlet,
    );
    const own = plan.manifest.feeds.filter(({ input }) => input === publisher.input);
    const feeds = own.map((feed) => ({ ...feed, input: 0 }));
    const desk = publishDesk(plan, publisher, new Intake(plan.scheme), this.#outbox);
    void this.#outbox.post(Promise.resolve(publicKey));
    const manifest = { ...plan.manifest, inputs: 1, feeds };
    await this.#accept(plan, { manifest, desk, input: publisher.input, isReady: () => true }, LIVE);
  }

  /** Starts a job whose results come back on this connection. */
  async #run(plan: Plan, deskOf: (runner: Runner, client: Client) => Desk): Promise<void> {
    const { scheme, manifest } = plan;
    const engine = manifest.lane === "live" ? LIVE : await this.#services.engineFor(scheme);
    // A viewer that is slow to read keeps a moment that the others have let go.
    this.#hold(plan.heldBytes + (this.role === "watch" ? frameBytes(plan) : 0));
    const client = this.#clientFor(scheme);
    const runner = new Runner(plan, client, this.#outbox, windowOf(engine), this.#services.metrics);
    const isReady = (): boolean => client.isReady(manifest.lane);
    await this.#accept(plan, { manifest, desk: deskOf(runner, client), isReady }, engine);
  }

  #accept({ shape }: Plan, job: Job, engine: typeof LIVE): Promise<void> {
    this.#job = job;
    const how = { engine: engine.name, window: windowOf(engine) };
    return this.#outbox.say({
      type: "accepted",
      manifest: job.manifest,
      shape,
      input: job.input,
      ...how,
    });
  }

  /** Takes the new job's memory in place of the old one's, which stays if there is no room. */
  #hold(bytes: number): void {
    const before = this.#held;
    const take = (bytes: number): void => {
      this.#held = { bytes, giveBack: this.#services.held.take(bytes, this.#outlet.signal) };
    };
    before.giveBack();
    try {
      take(bytes);
    } catch (error) {
      take(before.bytes);
      throw error;
    }
  }

  /** Only a job gets another try. A stream's party that is refused must not keep its place. */
  async #orRefuse(start: () => Promise<void>): Promise<void> {
    try {
      await start();
    } catch (error) {
      if (!(error instanceof VeilcastError)) throw error;
      await this.#outbox.say({ type: "refused", code: error.code, message: error.message });
    }
  }

  async #seed(control: Control<"seed">): Promise<void> {
    const [scheme, client] = [...this.#clients].find(([{ name }]) => name === control.preset) ?? [];
    if (!scheme || !client) throw outOfOrder("A seed");
    const pieces = await client.announce(control);
    this.#keyed = client;
    // It starts while the keys arrive. A failure is reported to the job that needs it.
    this.#services.engineFor(scheme).catch(() => {});
    await this.#outbox.credit({ type: "keys", pieces });
  }

  async #keyPiece(message: Uint8Array): Promise<void> {
    if (!this.#keyed) throw outOfOrder("A key piece");
    await this.#outbox.credit({ type: "keys", pieces: await this.#keyed.addKeyPiece(message) });
  }

  #frames({ count }: Control<"frames">): Promise<void> {
    if (!this.#job?.isReady() || this.#batch) throw outOfOrder("A batch of frames");
    if (count > this.#job.manifest.batch) {
      throw new VeilcastError("bad-message", "A batch has more frames than the manifest allows.");
    }
    this.#batch = this.#job.desk(count);
    return this.#advance(new Uint8Array());
  }

  async #advance(message: Uint8Array): Promise<void> {
    if (!this.#batch) throw outOfOrder("A ciphertext");
    if ((await this.#batch.next(message)).done) this.#batch = undefined;
  }

  #clientFor(scheme: Scheme): Client {
    const { engineFor, keyStore, banks } = this.#services;
    const client =
      this.#clients.get(scheme) ??
      new Client({
        scheme,
        keyStore,
        startEngine: () => engineFor(scheme),
        // A camera's c1 comes with its frame.
        banks: this.role === "job" ? banks : undefined,
        onBank: (bank) => this.#outbox.notify({ type: "bank", ...bank }),
        signal: this.#outlet.signal,
      });
    this.#clients.set(scheme, client);
    return client;
  }
}

/** Enough to keep every worker busy while replies travel. */
function windowOf({ concurrency }: { concurrency: number }): number {
  return Math.min(MAX_WINDOW, 2 * concurrency + 2);
}
