import { Cipher, Key, Preset } from "#wasm";
import { VeilcastError } from "../errors.ts";
import { encodeControl } from "../protocol/control.ts";
import { Layout } from "../protocol/layout.ts";
import { checkShape } from "../protocol/limits.ts";
import type { Frame, Job, ProcessedFrame } from "../types.ts";
import type { SessionEvent, SessionOptions } from "./host.ts";
import { sendKeys } from "./keys.ts";
import { Link, type Notice } from "./link.ts";
import { type Terms, Transport } from "./transport.ts";

const PRESET = "video";

/** One connection, with a key and a seed that last as long as it does. */
export class Connection {
  readonly link: Link;
  readonly #emit: (event: SessionEvent) => void;
  readonly #preset = new Preset(PRESET);
  readonly #key = new Key(this.#preset);
  readonly #cipher = new Cipher(this.#key);
  readonly #transport: Transport;
  #current: { job: Job; channels: number; terms: Terms } | undefined;
  #keyBytes = 0;

  constructor({ url, echo }: SessionOptions, emit: (event: SessionEvent) => void) {
    this.#emit = emit;
    this.link = new Link(
      url,
      (notice) => this.#notice(notice),
      (error) => this.#end(error),
    );
    this.#transport = new Transport(this.link, this.#cipher, (event) => {
      if (echo || event.type !== "ciphertext") emit(event);
    });
  }

  async greet(): Promise<void> {
    await this.link.opened;
    this.link.send(encodeControl({ type: "hello", seed: [...this.#cipher.seed] }));
  }

  /** Agrees on a job. A refusal leaves the earlier one in place. */
  async configure(job: Job): Promise<Terms> {
    const { pipeline, width, height, channels = 1, lane } = job;
    checkShape({ width, height, channels });
    await this.#transport.drained();
    this.link.send(encodeControl({ type: "job", pipeline, width, height, channels, lane }));
    const answer = await this.link.expect("accepted", "refused");
    if (answer.type === "refused") throw new VeilcastError(answer.code, answer.message);

    const { manifest, engine, window } = answer;
    const layout = await this.#orFail(async () => {
      if (manifest.preset !== PRESET) {
        throw new VeilcastError("bad-message", `The preset "${manifest.preset}" is unknown.`);
      }
      const layout = Layout.of(
        { width, height, channels },
        manifest.tiling,
        this.#preset.degree / 2,
      );
      if (!layout) throw new VeilcastError("bad-message", "The manifest's tiling is unusable.");
      this.#keyBytes ||= await sendKeys(this.link, this.#key, this.#preset, (progress) =>
        this.#emit({ type: "progress", progress }),
      );
      return layout;
    });
    const terms = { manifest, layout, window };
    this.#current = { job, channels, terms };
    const [ciphertexts, keyBytes] = [layout.tiles, this.#keyBytes];
    this.#emit({
      type: "info",
      info: { pipeline, lane: manifest.lane, engine, backend: "wasm", ciphertexts, keyBytes },
      framesInFlight: Math.ceil(window / ciphertexts) + 1,
    });
    return terms;
  }

  /** Resolves once the frame is sent. */
  async send(frame: Frame): Promise<{ result: Promise<ProcessedFrame> }> {
    if (!this.#current) throw new VeilcastError("internal", "There is no job yet.");
    const { job, channels, terms } = this.#current;
    if (frame.width !== job.width || frame.height !== job.height) {
      throw new VeilcastError(
        "bad-frame",
        `The frame is ${frame.width}×${frame.height}, and the job is for ${job.width}×${job.height}.`,
      );
    }
    const agreed =
      frame.channels === channels
        ? terms
        : await this.configure({ ...job, channels: frame.channels });
    return this.#orFail(() => this.#transport.send(frame, agreed));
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
    if (notice.type === "progress") this.#transport.advance(notice.counter, notice.done);
    else this.#emit({ type: "bank", bank: { ready: notice.ready, capacity: notice.capacity } });
  }

  #end({ code, message }: VeilcastError): void {
    this.#emit({ type: "failed", code, message });
    // Answers that have already arrived are decrypted before the secrets are wiped.
    setTimeout(() => {
      for (const secret of [this.#cipher, this.#key]) secret.free();
    });
  }
}
