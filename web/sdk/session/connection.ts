import { VeilcastError } from "../errors.ts";
import { Accelerator } from "../gpu/accelerator.ts";
import type { Board } from "../rtl/board.ts";
import { checkRtlPreset, openBoard } from "../rtl/open.ts";
import type { Backend, ProcessedFrame } from "../types.ts";
import { type Accepted, ask } from "./asking.ts";
import type { Batch, Order, SessionEvent, SessionOptions } from "./host.ts";
import { Keyring } from "./keyring.ts";
import { Link, type Notice } from "./link.ts";
import { type Route, Transport } from "./transport.ts";
import type { Vault } from "./vault.ts";

/** Enough to hide the round trip, and few enough for a stream to stay fresh. */
const STREAM_BATCHES = { watch: 3, publish: 2 };

/** One connection, and the job that its two ends have agreed on. */
export class Connection {
  readonly #link: Link;
  readonly #vault: Vault | undefined;
  readonly #accelerator = new Accelerator(() => this.#agreed && this.#announce());
  readonly #emit: (event: SessionEvent) => void;
  readonly #transport: Transport;
  readonly #keyrings = new Map<string, Keyring>();
  /** Each key set's upload, in the order begun. One ends before the next starts. */
  readonly #uploads = new Map<Keyring, Promise<void>>();
  #board: Board | undefined;
  #uploading: Keyring | undefined;
  #agreed: (Route & Accepted) | undefined;
  #wiped: Promise<void> | undefined;

  /** A camera has no vault. */
  constructor(
    { url, token, echo }: SessionOptions,
    vault: Vault | undefined,
    emit: (event: SessionEvent) => void,
    onFailure: (error: VeilcastError) => void,
  ) {
    [this.#vault, this.#emit] = [vault, emit];
    this.#link = new Link(
      { url, token },
      (notice) => this.#notice(notice),
      (error) => {
        this.#wiped = this.#wipe();
        onFailure(error);
      },
    );
    this.#transport = new Transport(this.#link, (event) => {
      if (echo || event.type !== "ciphertext") emit(event);
    });
  }

  get failed(): boolean {
    return this.#link.waits.failed;
  }

  /** How many earlier frames another connection would need, if that has a bound. */
  get recall(): number | undefined {
    const { role, manifest } = this.#current.terms;
    return role === "job" ? manifest.recall : 0;
  }

  /** Which of its stream's inputs a publisher feeds. */
  get input(): number | undefined {
    return this.#current.input;
  }

  /** Throws the connection's failure, if it has had one. */
  check(): void {
    this.#link.waits.check();
  }

  /** Opens the socket and readies the backend, or throws if either is not to be had. */
  async start(backend: Backend): Promise<void> {
    const ready = async (): Promise<void> => {
      if (backend === "rtl") this.#board = await openBoard();
      else await this.#accelerator.start(backend);
    };
    await Promise.all([ready(), this.#link.opened]);
  }

  /** Agrees on a job. A refusal leaves the earlier one in place. */
  async configure(order: Order): Promise<void> {
    await this.#transport.drained();
    const accepted = await ask(this.#link, order, this.#vault);
    await this.#orFail(async () => {
      this.#agreed = { ...accepted, ...(!accepted.publicCipher && (await this.#keyed(accepted))) };
    });
    this.#announce();
  }

  async sendKeys(): Promise<void> {
    await this.#orFail(() => this.#upload(this.#keyring(this.#current.terms.manifest.preset)));
    this.#announce();
  }

  /** Resolves once the batch is sent. */
  async send(batch: Batch): Promise<{ results: Promise<ProcessedFrame[]> }> {
    const route = this.#current;
    const [inputs, size] = [route.terms.samplesOf(batch), route.terms.manifest.batch];
    const fedBack = route.terms.carriesResult(batch);
    return this.#orFail(async () => {
      const parts: Promise<ProcessedFrame[]>[] = [];
      // The job may have changed since these frames were gathered.
      for (let at = 0; at < batch.length; at += size) {
        const part = inputs.map((frames) => frames.slice(at, at + size));
        parts.push((await this.#transport.send(part, route, fedBack)).results);
      }
      this.check();
      return { results: Promise.all(parts).then((lists) => lists.flat()) };
    });
  }

  /** Resolves once the secrets are wiped. */
  async close(reason = new VeilcastError("closed", "The connection is closed.")): Promise<void> {
    this.#link.fail(reason);
    await this.#wiped;
  }

  get #current(): Route & Accepted {
    if (!this.#agreed) throw new VeilcastError("internal", "There is no job yet.");
    return this.#agreed;
  }

  /** What carries a job under the secret key, once the server has the keys that it needs. */
  async #keyed({ terms }: Accepted): Promise<Partial<Route>> {
    const [board, { preset, lane }] = [this.#board, terms.manifest];
    if (board) checkRtlPreset(preset);
    const keyring = this.#keyring(preset);
    if (lane === "boot" && terms.role !== "publish") {
      for (const each of this.#keyrings.values()) each.awaited = true;
      await this.#upload(keyring);
    }
    const isPublic = terms.role === "job" && terms.job.publicKey === true;
    return {
      cipher: keyring.cipher(lane),
      publicCipher: isPublic ? keyring.publicCipher(lane) : undefined,
      offload: board ? keyring.onBoard(board, lane, isPublic) : keyring.offload(lane, isPublic),
      aidOffload: board && keyring.onBoard(board, lane, false),
    };
  }

  #keyring(preset: string): Keyring {
    this.check();
    const keyring =
      this.#keyrings.get(preset) ??
      new Keyring(preset, this.#vault as Vault, this.#link, this.#accelerator, (progress) =>
        this.#emit({ type: "progress", progress }),
      );
    this.#keyrings.set(preset, keyring);
    return keyring;
  }

  #upload(keyring: Keyring): Promise<void> {
    const upload =
      this.#uploads.get(keyring) ??
      Promise.all(this.#uploads.values()).then(() => {
        this.#uploading = keyring;
        return keyring.upload();
      });
    this.#uploads.set(keyring, upload);
    return upload;
  }

  #announce(): void {
    const { terms, window, engine } = this.#current;
    const { preset, lane, inputs, batch, feeds, errorBound } = terms.manifest;
    const ciphertexts = terms.layout(batch).tiles * feeds.length;
    const keyBytes = [...this.#keyrings.values()].reduce((sum, { keyBytes }) => sum + keyBytes, 0);
    const onGpu = this.#accelerator.takes(Math.max(1, ciphertexts));
    const backend = this.#board ? "rtl" : onGpu ? "webgpu" : "wasm";
    const how = { preset, lane, engine, backend, inputs, batch, ciphertexts } as const;
    this.#emit({
      type: "info",
      info: { pipeline: terms.job.pipeline, ...how, result: terms.result, errorBound, keyBytes },
      batchesInFlight:
        terms.role === "job"
          ? Math.ceil(window / Math.max(1, ciphertexts)) + 1
          : STREAM_BATCHES[terms.role],
    });
  }

  /** Runs a step after whose failure the two ends would disagree. */
  async #orFail<T>(step: () => Promise<T>): Promise<T> {
    try {
      this.check();
      return await step();
    } catch (error) {
      this.#link.fail(VeilcastError.from(error, "internal", "The connection failed"));
      // The earliest failure is the cause of any that follow.
      return this.#link.waits.on(Promise.reject(error));
    }
  }

  #notice(notice: Notice): void {
    if (notice.type === "keys") this.#uploading?.acknowledge(notice.pieces);
    else if (notice.type === "taken") this.#transport.taken.raise(notice.ciphertexts);
    else if (notice.type === "progress") this.#transport.advance(notice.batch, notice.done);
    else if (notice.type === "waiting") this.#emit(notice);
    else this.#emit({ type: "bank", bank: { ready: notice.ready, capacity: notice.capacity } });
  }

  async #wipe(): Promise<void> {
    // Answers that have already arrived are decrypted and handed on before the secrets go.
    await this.#transport.settled();
    await new Promise((resolve) => setTimeout(resolve));
    this.#board?.wipe();
    for (const keyring of this.#keyrings.values()) keyring.wipe();
    if (!this.#vault) this.#agreed?.publicCipher?.free();
    await this.#accelerator.release();
  }
}
