import {
  type ConnectOptions,
  type ErrorCode,
  type Frame,
  type Info,
  type Listeners,
  type ProcessedFrame,
  type Veil,
  VeilcastError,
} from "veilcast";
import { jobFor, type Settings } from "../settings.ts";
import type { Source } from "../sources/source.ts";
import { Pacer } from "./pacer.ts";
import { Pump } from "./pump.ts";

/** One frame for each core of a small server; more would only add latency. */
const FRAMES_IN_FLIGHT = 2;

/** The preset whose keys are small enough to send before anything needs them. */
const PRESET_KEYED_AHEAD = "video";

/** Those that hold for a whole connection. */
const CONNECTION_SETTINGS = ["backend", "engine"] as const;

/** Failures that other settings can mend. */
const REFUSALS: ErrorCode[] = ["unknown-pipeline", "cannot-plan", "needs-client-aid", "bad-frame"];

/** Where frames come from. */
export type Feed = Pick<Source, "name" | "position" | "capture">;

/** A frame on its way, with the labels that were true when it was captured. */
export interface Shot {
  frame: Frame;
  info: Info;
  feedName: string;
  sentAt: number;
  /** The count of setting changes at the time. */
  revision: number;
}

/** `refused`: the settings cannot run, and others may. */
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
  /** The settings that the server last accepted; none after a refusal. */
  settings?: Settings;
  /** Whether frames have gone since then, which pipelines such as `motion` remember. */
  hasHistory?: boolean;
}

/** Keeps one connection running the latest settings on the latest frames. */
export class Streamer {
  readonly #listeners: StreamerListeners;
  #pacer = new Pacer(FRAMES_IN_FLIGHT);
  #settings: Settings;
  #feed?: Feed;
  #paused = false;
  #phase: Phase = "connecting";
  #revision = 0;
  #sentPosition?: number;
  #abort?: AbortController;
  #link?: Link;
  #reopen?: () => Promise<void>;

  constructor(settings: Settings, listeners: StreamerListeners) {
    this.#settings = settings;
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
   * Connects afresh, dropping any earlier connection. `prepare` runs first and may change the
   * settings; if it fails, so does the connection.
   */
  async open(connect: Connect, prepare?: () => Promise<void>): Promise<void> {
    this.#disconnect();
    this.#reopen = () => this.open(connect, prepare);
    this.#abort = new AbortController();
    const { signal } = this.#abort;
    this.#enter("connecting");
    try {
      await prepare?.();
      signal.throwIfAborted();
      this.#reopen = () => this.open(connect);
      const settings = this.#settings;
      const expected = settings.lane ?? "live";
      const job = jobFor(settings, expected);
      const veil = await connect({ ...job, ...this.#listenersUntil(signal), signal });
      signal.throwIfAborted();
      this.#link = { veil, signal, pump: this.#pumpInto(veil, signal) };
      if (veil.info.lane === expected) this.#link.settings = settings;
      this.#startOver();
      await this.#catchUp(this.#link);
    } catch (error) {
      this.#lose(signal, error);
    }
  }

  /** Drops the connection until the next `open`, which also stops the server's work for it. */
  close(): void {
    this.#disconnect();
    this.#reopen = undefined;
    this.#enter("connecting");
  }

  setSettings(settings: Settings): void {
    const reconnects = CONNECTION_SETTINGS.some((name) => settings[name] !== this.#settings[name]);
    this.#settings = settings;
    this.#startOver();
    if (reconnects) void this.#reopen?.();
    else if (this.#link && this.#phase !== "configuring") void this.#catchUp(this.#link);
    // A connection whose first job is refused never opens.
    else if (this.#phase === "refused") void this.#reopen?.();
  }

  setFeed(feed: Feed | undefined): void {
    this.#feed = feed;
    // Configuring again makes the server forget the last feed's frames.
    if (feed && this.#link?.hasHistory) this.setSettings({ ...this.#settings });
    else this.#startOver();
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
    while (link.settings !== this.#settings) {
      const settings = this.#settings;
      link.settings = undefined;
      link.hasHistory = false;
      this.#enter("configuring");
      try {
        await configure(link.veil, settings);
        link.settings = settings;
      } catch (error) {
        if (settings === this.#settings && !link.signal.aborted)
          return this.#enter("refused", error);
      }
      if (link.signal.aborted) return;
    }
    this.#pacer = new Pacer(FRAMES_IN_FLIGHT);
    this.#enter("ready");
    this.poll();
    this.#sendKeysAhead(link);
  }

  /** Readies the boot lane behind the video, unless the user has ruled that lane out. */
  #sendKeysAhead({ veil, signal }: Link): void {
    const { lane, preset } = veil.info;
    if (lane !== "live" || this.#settings.lane || preset !== PRESET_KEYED_AHEAD) return;
    veil.sendKeys().catch((error: unknown) => this.#lose(signal, error));
  }

  #pumpInto(veil: Veil, signal: AbortSignal): Pump<Shot, ProcessedFrame> {
    return new Pump<Shot, ProcessedFrame>(FRAMES_IN_FLIGHT, {
      capture: () => this.#capture(veil.info),
      send: async (shot) => {
        const result = await veil.process(shot.frame);
        this.#pacer.record(performance.now() - shot.sentAt);
        return result;
      },
      deliver: (shot, result) => {
        if (shot.revision === this.#revision) this.#listeners.onResult(shot, result);
      },
      fail: (error) => {
        if (!this.#link || !isRefusal(error)) return this.#lose(signal, error);
        // A frame that does not suit the pipeline is never sent, so the connection stands.
        this.#link.pump = this.#pumpInto(veil, signal);
        if (this.#phase === "ready") this.#enter("refused", error);
      },
    });
  }

  #capture(info: Info): Shot | undefined {
    if (this.#phase !== "ready" || this.#paused || !this.#feed || !this.#link) return undefined;
    if (this.#isTooSoon()) return undefined;
    const position = this.#feed.position();
    if (position === this.#sentPosition) return undefined;
    const frame = this.#feed.capture(this.#settings.shapes[info.lane]);
    if (!frame) return undefined;
    this.#sentPosition = position;
    this.#link.hasHistory = true;
    return {
      frame,
      info,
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
      onReconnect: guard(this.#listeners.onReconnect),
      onError: (error) => this.#lose(signal, error),
    };
  }

  #lose(signal: AbortSignal, error: unknown): void {
    if (signal.aborted) return;
    this.#disconnect();
    this.#enter(isRefusal(error) ? "refused" : "lost", error);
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

/** Only the server knows a pipeline's lane, so a job that changes lanes is asked for twice. */
async function configure(veil: Veil, settings: Settings): Promise<void> {
  const expected = settings.lane ?? veil.info.lane;
  await veil.configure(jobFor(settings, expected));
  const { lane } = veil.info;
  if (lane !== expected) await veil.configure(jobFor({ ...settings, lane }, lane));
}

function isRefusal(error: unknown): boolean {
  return error instanceof VeilcastError && REFUSALS.includes(error.code);
}
