import type { Cipher, PublicCipher } from "#wasm";
import { encodeControl } from "../protocol/control.ts";
import type { Samples } from "../protocol/layout.ts";
import type { Feed } from "../protocol/manifest.ts";
import type { FrameStats, ProcessedFrame } from "../types.ts";
import { Codec } from "./codec.ts";
import { Credit } from "./credit.ts";
import type { SessionEvent } from "./host.ts";
import type { Link } from "./link.ts";
import type { Terms } from "./terms.ts";
import type { Delegate, Reply } from "./work.ts";

/** A job, and what carries it. */
export interface Route {
  terms: Terms;
  /** A camera has none. */
  cipher?: Cipher;
  /** What encrypts frames in its place, if the job asks for a public key. */
  publicCipher?: PublicCipher;
  offload?: Delegate;
  /** What decrypts and encrypts for client-aided steps, if not Wasm. */
  aidOffload?: Delegate;
  /** The most ciphertexts that the server may have yet to take in. */
  window: number;
}

/** A batch that is not yet answered in full. */
interface Flight {
  number: number;
  /** The ciphertexts that carry its frames, and how far it has come, from 0 to 1. */
  ciphertexts: number;
  done: number;
  stats: FrameStats;
}

/** Carries batches over a link, in the order that `docs/protocol.md` fixes. */
export class Transport {
  readonly taken: Credit;
  readonly #link: Link;
  readonly #emit: (event: SessionEvent) => void;
  readonly #flights: Flight[] = [];
  #landed: Promise<void> = Promise.resolve();
  readonly #counts = { batches: 0, ciphertexts: 0, replies: 0n };

  constructor(link: Link, emit: (event: SessionEvent) => void) {
    this.#link = link;
    this.#emit = emit;
    this.taken = new Credit(link.waits);
  }

  /** Resolves once the whole batch is sent, aid included. Calls must not overlap. */
  async send(
    inputs: Samples[][],
    route: Route,
    fedBack: boolean,
  ): Promise<{ results: Promise<ProcessedFrame[]> }> {
    const { role, manifest, job, degree } = route.terms;
    // A known c1 lets the server prepare ahead, and would let it unmask a result sent back in.
    if (manifest.lane === "boot" && role === "job" && !fedBack) route.cipher?.resume();
    else route.cipher?.detour();
    const count = role === "watch" ? 1 : inputs[0].length;
    const codec = new Codec(route.terms, route.cipher, inputs, count);
    const [{ layout }, feeds] = [codec, role === "watch" ? [] : manifest.feeds];
    const tiles = Array.from({ length: layout.tiles }, (_, tile) => tile);
    const stats = emptyStats(count * inputs.length * job.width * job.height * job.channels);
    const ciphertexts = tiles.length * manifest.feeds.length;
    const flight = { number: this.#counts.batches++, ciphertexts, done: 0, stats };
    this.#flights.push(flight);

    // Replies can come at any time from now on, so all are expected first.
    const requests = manifest.rounds.flatMap(({ perTile, aids }) =>
      (perTile ? tiles.map((tile) => layout.samples(tile)) : [degree]).flatMap((samples) =>
        aids.map((aid) => ({ aid, samples, replies: aid.origins.map(() => this.#expect(stats)) })),
      ),
    );
    const results = this.#land(codec, route, flight);
    const landed = results.catch((error) => this.#link.fail(error));
    this.#landed = Promise.all([landed, this.#landed]).then(() => {});

    const opening = encodeControl({ type: "frames", count });
    this.#link.send(opening);
    stats.bytesUp += opening.length;
    const uploads = tiles.flatMap((tile) => feeds.map((feed) => ({ feed, tile })));
    await this.#uploadFrames(codec, route, stats, uploads);
    if (role === "publish") route.publicCipher?.forget();
    for (const { aid, samples, replies } of requests) {
      const operands = await Promise.all(replies.splice(0));
      await this.#upload(route, stats, () =>
        codec.aid(aid, operands, samples, stats, route.aidOffload),
      );
    }
    return { results };
  }

  /** Resolves when everything sent so far is answered. */
  async drained(): Promise<void> {
    await this.#link.waits.on(this.#landed);
  }

  /** Resolves when everything sent so far is answered, or has failed. */
  settled(): Promise<void> {
    return this.#landed;
  }

  /** Notes how far a batch has come, and reports it if that batch is the oldest. */
  advance(batch: number, done: number): void {
    const flight = this.#flights.find(({ number }) => number === batch);
    if (!flight) return;
    flight.done = Math.max(flight.done, Math.min(1, done));
    if (flight !== this.#flights[0]) return;
    const total = flight.ciphertexts;
    this.#emit({
      type: "progress",
      progress: { stage: "frame", done: flight.done * total, total },
    });
  }

  async #uploadFrames(
    codec: Codec,
    route: Route,
    stats: FrameStats,
    uploads: { feed: Feed; tile: number }[],
  ): Promise<void> {
    const { publicCipher } = route;
    const offload = route.offload?.takes(uploads.length) ? route.offload : undefined;
    for (const part of offload?.parts(uploads) ?? [uploads]) {
      let ready: Uint8Array[] = [];
      if (offload) {
        const start = performance.now();
        const plains = part.map(({ feed, tile }) => codec.plain(feed, tile));
        ready = await this.#link.waits.on(offload.encrypt(plains, codec.widths, stats));
        stats.encryptMs += performance.now() - start;
      }
      for (const [at, { feed, tile }] of part.entries())
        await this.#upload(
          route,
          stats,
          () => ready[at] ?? codec.encrypt(feed, tile, publicCipher),
        );
    }
  }

  async #upload(
    { window }: Route,
    stats: FrameStats,
    encrypt: () => Uint8Array | Promise<Uint8Array>,
  ): Promise<void> {
    await this.taken.reach(++this.#counts.ciphertexts - window);
    const start = performance.now();
    const message = await encrypt();
    stats.encryptMs += performance.now() - start;
    stats.ciphertexts++;
    stats.bytesUp += message.length;
    this.#link.send(message);
    this.#emit({ type: "ciphertext", message });
  }

  #expect(stats: FrameStats): Promise<Reply> {
    const counter = this.#counts.replies++;
    const reply = this.#link.expect("reply").then(({ message }) => {
      stats.bytesDown += message.length;
      return { message, counter };
    });
    // A failure surfaces where this is awaited, which may be much later.
    reply.catch(() => {});
    return reply;
  }

  async #land(codec: Codec, route: Route, flight: Flight): Promise<ProcessedFrame[]> {
    const [{ stats }, { form, decodings }] = [flight, route.terms.manifest.result];
    const [tiles, each] = form === "numbers" ? [1, 1] : [codec.layout.tiles, decodings.length];
    const length = route.terms.role === "publish" ? 0 : tiles * each;
    const arrivals = Array.from({ length }, async (_, at) => {
      const reply = await this.#expect(stats);
      this.advance(flight.number, (at + 1) / length);
      return [reply, Math.floor(at / each), at % each] as const;
    });
    // Wasm takes each reply as it comes. Another backend waits for many.
    const offload = route.offload?.takes(length) ? route.offload : undefined;
    const parts = offload?.parts(arrivals) ?? arrivals.map((arrival) => [arrival]);
    const landings = parts.map(async (part) => {
      const replies = await Promise.all(part);
      const start = performance.now();
      const opened = offload
        ? await offload.decrypt(
            replies.map((of) => codec.opening(...of)),
            stats,
          )
        : [];
      for (const [at, [reply, tile, index]] of replies.entries()) {
        if (opened[at]) codec.place(opened[at], tile, index);
        else codec.decrypt(reply, tile, index);
      }
      stats.decryptMs += performance.now() - start;
    });
    // A reply is let go as soon as it is decrypted.
    arrivals.length = parts.length = 0;
    const [{ bytes, prepareMs, finishMs }] = await Promise.all([
      this.#link.expect("cost"),
      ...landings,
    ]);
    this.#flights.splice(this.#flights.indexOf(flight), 1);
    route.offload?.noteTime?.(flight.ciphertexts, stats.encryptMs + stats.decryptMs);
    const results = codec.results();
    const totals = { ...stats, prepareMs, finishMs, bytesDown: stats.bytesDown + bytes };
    return results.map((result, at) => ({ ...result, stats: shareOf(totals, at, results.length) }));
  }
}

function emptyStats(pixels: number): FrameStats {
  const times = { encryptMs: 0, decryptMs: 0, prepareMs: 0, finishMs: 0 };
  return { pixels, ciphertexts: 0, bytesUp: 0, bytesDown: 0, ...times };
}

/** One frame's share of a batch's costs. Counts stay whole, and add up to the batch's. */
function shareOf(totals: FrameStats, frame: number, frames: number): FrameStats {
  const shares = Object.entries(totals).map(([name, total]) => [
    name,
    name.endsWith("Ms") ? total / frames : Math.floor((total + frames - 1 - frame) / frames),
  ]);
  return Object.fromEntries(shares);
}
