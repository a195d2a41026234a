import type { Cipher } from "#wasm";
import { parsing } from "../errors.ts";
import type { Manifest } from "../protocol/control.ts";
import type { Layout } from "../protocol/layout.ts";
import type { Frame, FrameStats, ProcessedFrame } from "../types.ts";
import type { SessionEvent } from "./host.ts";
import type { Link } from "./link.ts";

/** A job that the server has accepted. */
export interface Terms {
  manifest: Manifest;
  layout: Layout;
  /** The most ciphertexts that may be unanswered. */
  window: number;
}

/** A ciphertext that is sent and not yet answered. */
interface Flight {
  counter: number;
  tile: number;
  tiles: number;
  /** How far the server says it has come, from 0 to 1. */
  done: number;
  landed: Promise<void>;
}

/** Carries frames over a link, a tile at a time. */
export class Transport {
  readonly #link: Link;
  readonly #cipher: Cipher;
  readonly #emit: (event: SessionEvent) => void;
  readonly #flights: Flight[] = [];
  #counter = 0;

  constructor(link: Link, cipher: Cipher, emit: (event: SessionEvent) => void) {
    this.#link = link;
    this.#cipher = cipher;
    this.#emit = emit;
  }

  /** Resolves once the whole frame is sent. Calls must not overlap. */
  async send(frame: Frame, terms: Terms): Promise<{ result: Promise<ProcessedFrame> }> {
    const { width, height, channels } = frame;
    const { layout, manifest, window } = terms;
    const stats = emptyStats(frame.data.length, layout.tiles);
    const out = { width, height, channels, data: new Uint8Array(frame.data.length), stats };
    const table = Uint32Array.from(manifest.up.table);
    for (let tile = 0; tile < layout.tiles; tile++) {
      await this.#link.waits.on(this.#flights.at(-window)?.landed ?? Promise.resolve());
      const start = performance.now();
      const samples = layout.gather(frame.data as Uint8Array, tile);
      const message = parsing("The manifest", () =>
        this.#cipher.encrypt(samples, table, manifest.up.bits),
      );
      stats.encryptMs += performance.now() - start;
      stats.bytesUp += message.length;
      this.#link.send(message);
      this.#emit({ type: "ciphertext", message });

      const counter = this.#counter++;
      const landed = this.#land(counter, tile, terms, out);
      landed.catch((error) => this.#link.fail(error));
      this.#flights.push({ counter, tile, tiles: layout.tiles, done: 0, landed });
    }
    return { result: this.drained().then(() => out) };
  }

  /** Resolves when everything sent so far is answered. */
  async drained(): Promise<void> {
    await Promise.all(this.#flights.map(({ landed }) => landed));
  }

  /** Takes the server's word for how far a ciphertext has come. */
  advance(counter: number, done: number): void {
    const [oldest] = this.#flights;
    const flight = this.#flights[counter - oldest?.counter];
    if (!flight) return;
    flight.done = Math.max(flight.done, Math.min(1, done));
    const ofFrame = this.#flights.slice(0, oldest.tiles - oldest.tile);
    const sum = ofFrame.reduce((sum, { done }) => sum + done, oldest.tile);
    this.#emit({ type: "progress", progress: { stage: "frame", done: sum, total: oldest.tiles } });
  }

  async #land(counter: number, tile: number, terms: Terms, out: ProcessedFrame): Promise<void> {
    const [cost, reply] = await Promise.all([
      this.#link.expect("cost"),
      this.#link.expect("reply"),
    ]);
    const { origin, span, low } = terms.manifest.down;
    const count = terms.layout.results(tile);
    const start = performance.now();
    const results = parsing("The server's reply", () =>
      this.#cipher.decrypt(reply.message, BigInt(counter), count, origin, span, low),
    );
    terms.layout.scatter(results, tile, out.data);
    out.stats.decryptMs += performance.now() - start;
    out.stats.bytesDown += cost.bytes + reply.bytes;
    out.stats.prepareMs += cost.prepareMs;
    out.stats.finishMs += cost.finishMs;
    this.advance(counter, 1);
    this.#flights.shift();
  }
}

function emptyStats(pixels: number, ciphertexts: number): FrameStats {
  const times = { encryptMs: 0, decryptMs: 0, prepareMs: 0, finishMs: 0 };
  return { pixels, ciphertexts, bytesUp: 0, bytesDown: 0, ...times };
}
