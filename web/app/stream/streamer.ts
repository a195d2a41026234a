import type { ConnectOptions, Frame, Info, Job, Listeners, ProcessedFrame, Veil } from "veilcast";
import { Pacer } from "./pacer.ts";
import { Pump } from "./pump.ts";

/** One frame for each core of a small server; more would only add latency. */
const FRAMES_IN_FLIGHT = 2;

/** Where frames come from. */
export interface Feed {
  readonly name: string;
  /** Changes whenever there is a new picture, so a still image is sent only once. */
  position(): number;
  capture(job: Job): Frame;
}

/** A frame on its way, with the labels that were true when it was captured. */
export interface Shot {
  frame: Frame;
  pipeline: string;
  feedName: string;
  sentAt: number;
  /** The count of setting changes at the time. */
  revision: number;
}

/** `refused`: the connection stands, but the server would not take the job. */
export type Phase = "connecting" | "configuring" | "ready" | "refused" | "lost";

export interface StreamerListeners extends Omit<Listeners, "onError"> {
  onPhase(phase: Phase, error?: unknown): void;
  onResult(shot: Shot, result: ProcessedFrame): void;
}

export type Connect = (options: ConnectOptions) => Promise<Veil>;

interface Link {
  veil: Veil;
  signal: AbortSignal;
  pump: Pump<Shot, ProcessedFrame>;
  /** The job that the server last accepted; none after a refusal. */
  job?: Job;
}

/** Keeps one connection running the latest settings on the latest frames. */
export class Streamer {
  readonly #listeners: StreamerListeners;
  readonly #pacer = new Pacer(FRAMES_IN_FLIGHT);
  #job: Job;
  #feed?: Feed;
  #paused = false;
  #phase: Phase = "connecting";
  #revision = 0;
  #sentPosition?: number;
  #abort?: AbortController;
  #link?: Link;

  constructor(job: Job, listeners: StreamerListeners) {
    this.#job = job;
    this.#listeners = listeners;
  }

  get phase(): Phase {
    return this.#phase;
  }

  get paused(): boolean {
    return this.#paused;
  }

  /** How the current job runs, once the server has accepted it. */
  get info(): Info | undefined {
    return this.#phase === "ready" ? this.#link?.veil.info : undefined;
  }

  get inFlight(): readonly Shot[] {
    return this.#link?.pump.inFlight ?? [];
  }

  /**
   * Connects afresh, dropping any earlier connection. `prepare` runs first and may change the job;
   * if it fails, so does the connection.
   */
  async open(connect: Connect, prepare?: () => Promise<void>): Promise<void> {
    this.#disconnect();
    this.#abort = new AbortController();
    const { signal } = this.#abort;
    this.#enter("connecting");
    try {
      await prepare?.();
      signal.throwIfAborted();
      const job = this.#job;
      const veil = await connect({ ...job, ...this.#listenersUntil(signal), signal });
      signal.throwIfAborted();
      this.#link = { veil, signal, job, pump: this.#pumpInto(veil, signal) };
      this.#startOver();
      await this.#catchUp(this.#link);
    } catch (error) {
      this.#lose(signal, error);
    }
  }

  setJob(job: Job): void {
    this.#job = job;
    this.#startOver();
    if (this.#link && this.#phase !== "configuring") void this.#catchUp(this.#link);
  }

  setFeed(feed: Feed | undefined): void {
    this.#feed = feed;
    this.#startOver();
    this.poll();
  }

  /** While paused nothing is captured; frames already in flight still arrive. */
  setPaused(paused: boolean): void {
    this.#paused = paused;
    this.poll();
  }

  /** Sends the feed's picture if it is new, a slot is free and its turn has come. */
  poll(): void {
    this.#link?.pump.fill();
  }

  /** Disowns the frames in flight, and lets the current picture be sent again. */
  #startOver(): void {
    this.#revision++;
    this.#sentPosition = undefined;
  }

  /** Configures one job at a time, skipping those that were replaced in the meantime. */
  async #catchUp(link: Link): Promise<void> {
    while (link.job !== this.#job) {
      const job = this.#job;
      link.job = undefined;
      this.#enter("configuring");
      try {
        await link.veil.configure(job);
        link.job = job;
      } catch (error) {
        if (job === this.#job && !link.signal.aborted) return this.#enter("refused", error);
      }
      if (link.signal.aborted) return;
    }
    this.#enter("ready");
    this.poll();
  }

  #pumpInto(veil: Veil, signal: AbortSignal): Pump<Shot, ProcessedFrame> {
    return new Pump<Shot, ProcessedFrame>(FRAMES_IN_FLIGHT, {
      capture: () => this.#capture(),
      send: async (shot) => {
        const result = await veil.process(shot.frame);
        this.#pacer.record(performance.now() - shot.sentAt);
        return result;
      },
      deliver: (shot, result) => {
        if (shot.revision === this.#revision) this.#listeners.onResult(shot, result);
      },
      fail: (error) => this.#lose(signal, error),
    });
  }

  #capture(): Shot | undefined {
    if (this.#phase !== "ready" || this.#paused || !this.#feed) return undefined;
    if (this.#isTooSoon()) return undefined;
    const position = this.#feed.position();
    if (position === this.#sentPosition) return undefined;
    this.#sentPosition = position;
    return {
      frame: this.#feed.capture(this.#job),
      pipeline: this.#job.pipeline,
      feedName: this.#feed.name,
      sentAt: performance.now(),
      revision: this.#revision,
    };
  }

  /** A frame under new settings is no twin of those in flight, so it need not wait. */
  #isTooSoon(): boolean {
    const last = this.inFlight.at(-1);
    return last?.revision === this.#revision && performance.now() - last.sentAt < this.#pacer.gap;
  }

  /** Listeners that fall silent once their connection has been dropped. */
  #listenersUntil(signal: AbortSignal): Listeners {
    const guard =
      <T>(listener?: (value: T) => void) =>
      (value: T): void => {
        if (!signal.aborted) listener?.(value);
      };
    return {
      onProgress: guard(this.#listeners.onProgress),
      onBank: guard(this.#listeners.onBank),
      onCiphertext: guard(this.#listeners.onCiphertext),
      onError: (error) => this.#lose(signal, error),
    };
  }

  #lose(signal: AbortSignal, error: unknown): void {
    if (signal.aborted) return;
    this.#disconnect();
    this.#enter("lost", error);
  }

  #disconnect(): void {
    this.#link?.pump.stop();
    this.#link = undefined;
    this.#abort?.abort();
  }

  #enter(phase: Phase, error?: unknown): void {
    this.#phase = phase;
    this.#listeners.onPhase(phase, error);
  }
}
