import { VeilcastError } from "../errors.ts";
import { Accelerator } from "../gpu/accelerator.ts";
import { encodeControl } from "../protocol/control.ts";
import { checkShape } from "../protocol/limits.ts";
import type { Board } from "../rtl/board.ts";
import { checkRtlPreset, openBoard } from "../rtl/open.ts";
import type { Backend, Job, ProcessedFrame } from "../types.ts";
import type { Batch, SessionEvent, SessionOptions } from "./host.ts";
import { Keyring } from "./keyring.ts";
import { Link, type Notice } from "./link.ts";
import { Terms } from "./terms.ts";
import { type Route, Transport } from "./transport.ts";

type Agreement = Route & { keyring: Keyring; engine: string };

/** One connection, and the job that its two ends have agreed on. */
export class Connection {
  readonly link: Link;
  readonly #accelerator = new Accelerator(() => this.#agreed && this.#announce());
  readonly #emit: (event: SessionEvent) => void;
  readonly #transport: Transport;
  readonly #keyrings = new Map<string, Keyring>();
  /** Each key set's upload, in the order begun. One ends before the next starts. */
  readonly #uploads = new Map<Keyring, Promise<void>>();
  #board: Board | undefined;
  #uploading: Keyring | undefined;
  #agreed: Agreement | undefined;
  #wiped: Promise<void> | undefined;

  constructor({ url, echo }: SessionOptions, emit: (event: SessionEvent) => void) {
    this.#emit = emit;
    this.link = new Link(
      url,
      (notice) => this.#notice(notice),
      (error) => this.#end(error),
    );
    this.#transport = new Transport(this.link, (event) => {
      if (echo || event.type !== "ciphertext") emit(event);
    });
  }

  /** Readies the backend, or throws if it is not to be had. */
  async start(backend: Backend): Promise<void> {
    if (backend === "rtl") this.#board = await openBoard();
    else await this.#accelerator.start(backend);
  }

  /** Agrees on a job. A refusal leaves the earlier one in place. */
  async configure({ channels = 1, ...rest }: Job): Promise<void> {
    const job = { ...rest, channels };
    checkShape(job);
    await this.#transport.drained();
    const { range: _, ...asked } = job;
    this.link.send(encodeControl({ type: "job", ...asked }));
    const answer = await this.link.expect("accepted", "refused");
    if (answer.type === "refused") throw new VeilcastError(answer.code, answer.message);

    const { manifest, engine, window } = answer;
    await this.#orFail(async () => {
      const board = this.#board;
      if (board) checkRtlPreset(manifest.preset);
      const keyring = this.#keyring(manifest.preset);
      const terms = new Terms(job, manifest, keyring.degree);
      if (manifest.lane === "boot") {
        for (const each of this.#keyrings.values()) each.awaited = true;
        await this.#upload(keyring);
      }
      const cipher = keyring.cipher(manifest.lane);
      const publicCipher = job.publicKey ? keyring.publicCipher(manifest.lane) : undefined;
      const offload = board
        ? keyring.onBoard(board, manifest.lane, publicCipher !== undefined)
        : keyring.offload(manifest.lane, publicCipher !== undefined);
      const aidOffload = board && keyring.onBoard(board, manifest.lane, false);
      this.#agreed = { terms, cipher, publicCipher, offload, aidOffload, window, keyring, engine };
    });
    this.#announce();
  }

  async sendKeys(): Promise<void> {
    await this.#orFail(() => this.#upload(this.#current.keyring));
    this.#announce();
  }

  /** Resolves once the batch is sent. */
  async send(batch: Batch): Promise<{ results: Promise<ProcessedFrame[]> }> {
    const [{ job }, [[{ channels }]]] = [this.#current.terms, batch];
    if (channels !== job.channels) await this.configure({ ...job, channels });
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
      return { results: Promise.all(parts).then((lists) => lists.flat()) };
    });
  }

  /** Resolves once the secrets are wiped. */
  async close(): Promise<void> {
    this.link.fail(new VeilcastError("closed", "The connection is closed."));
    await this.#wiped;
  }

  get #current(): Agreement {
    if (!this.#agreed) throw new VeilcastError("internal", "There is no job yet.");
    return this.#agreed;
  }

  #keyring(preset: string): Keyring {
    const keyring =
      this.#keyrings.get(preset) ??
      new Keyring(preset, this.link, this.#accelerator, (progress) =>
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
      batchesInFlight: Math.ceil(window / Math.max(1, ciphertexts)) + 1,
    });
  }

  /** Runs a step after whose failure the two ends would disagree. */
  async #orFail<T>(step: () => Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (error) {
      this.link.fail(VeilcastError.from(error, "internal", "The connection failed"));
      // The earliest failure is the cause of any that follow.
      return this.link.waits.on(Promise.reject(error));
    }
  }

  #notice(notice: Notice): void {
    if (notice.type === "keys") this.#uploading?.acknowledge(notice.pieces);
    else if (notice.type === "taken") this.#transport.taken.raise(notice.ciphertexts);
    else if (notice.type === "progress") this.#transport.advance(notice.batch, notice.done);
    else this.#emit({ type: "bank", bank: { ready: notice.ready, capacity: notice.capacity } });
  }

  #end({ code, message }: VeilcastError): void {
    this.#emit({ type: "failed", code, message });
    // Answers that have already arrived are decrypted before the secrets are wiped.
    this.#wiped = new Promise((resolve) => setTimeout(resolve)).then(() => {
      this.#board?.wipe();
      for (const keyring of this.#keyrings.values()) keyring.wipe();
      return this.#accelerator.release();
    });
  }
}
