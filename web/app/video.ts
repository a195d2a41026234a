import { connect, listEngines, type PipelineInfo, type ProcessedFrame } from "veilcast";
import type { FrameCost } from "./frames/cost.ts";
import type { KeyHolder } from "./key/holder.ts";
import { server } from "./server.ts";
import { DEFAULT_PIPELINE, readStart } from "./settings.ts";
import { type SourceState, SourceSwitcher } from "./sources/switcher.ts";
import { RateMeter } from "./stream/rate-meter.ts";
import { type Phase, type Shot, Streamer } from "./stream/streamer.ts";
import { complain } from "./view/complaints.ts";
import { byId } from "./view/dom.ts";
import { showRetry } from "./view/failure.ts";
import { KeyProgress } from "./view/keys.ts";
import { Panes } from "./view/panes.ts";
import { Preview } from "./view/preview.ts";
import { showBackend, showBank, showCost, showInfo, showRate } from "./view/readings.ts";
import { showServerNotice } from "./view/server-notice.ts";
import { SettingsControls } from "./view/settings-controls.ts";
import { SourceControls } from "./view/source-controls.ts";
import { activityOf, showFrameProgress, showStatus } from "./view/status.ts";
import { WIRE_INTERVAL_MS, WirePane } from "./view/wire.ts";

/** The Video tab: this device's frames, there and back. It runs only while it is shown. */
export class VideoPanel {
  readonly #keys: KeyHolder;
  readonly #panes = new Panes();
  readonly #wire = new WirePane("wire");
  readonly #preview = new Preview();
  readonly #upload = new KeyProgress();
  readonly #meter = new RateMeter();
  readonly #switcher = new SourceSwitcher((state) => this.#follow(state));
  readonly #sources = new SourceControls(this.#switcher);
  readonly #streamer: Streamer;
  readonly #controls: SettingsControls;
  #source?: SourceState;
  #cost?: FrameCost;
  #isReconnecting = false;
  #timers?: { animation: number; readings: number };

  constructor(keys: KeyHolder) {
    const { settings, source, complaints } = readStart(location.search);
    this.#keys = keys;
    this.#streamer = new Streamer(settings, {
      onPhase: (phase, error) => this.#showPhase(phase, error),
      onResult: (shot, result) => this.#showResult(shot, result),
      onReconnect: (retry) => this.#showRetry(retry !== undefined),
      onBank: showBank,
      onCiphertext: (message) => this.#wire.record(message),
      onProgress: (progress) =>
        progress.stage === "frame" ? showFrameProgress(progress) : this.#upload.record(progress),
    });
    this.#controls = new SettingsControls(settings, (changed) => {
      this.#streamer.setSettings(changed);
      this.#forgetResults();
    });
    byId("pause").addEventListener("click", () => {
      this.#streamer.setPaused(!this.#streamer.paused);
      this.#meter.reset();
      this.#showReadings();
    });
    keys.addEventListener("key", () => this.#timers && this.#connect());
    complaints.forEach(complain);
    this.#sources.choose(source);
  }

  enter(): void {
    // At the pace of fast video, figures would be as unreadable as the ciphertext.
    const readings = setInterval(() => this.#showReadings(), WIRE_INTERVAL_MS);
    this.#timers = { readings, animation: 0 };
    this.#connect();
    this.#animate();
  }

  leave(): void {
    clearInterval(this.#timers?.readings);
    cancelAnimationFrame(this.#timers?.animation ?? 0);
    this.#timers = undefined;
    this.#streamer.close();
    // A camera is not left on out of sight.
    if (this.#source?.kind === "camera") this.#sources.choose("sample");
  }

  readonly #connect = (): void => {
    void this.#streamer.open(
      (options) => connect(server.url, { ...options, token: server.token, key: this.#keys.key }),
      async () => {
        await Promise.all([this.#offerPipelines(), this.#keys.loaded]);
        // Nothing waits for this, since the server may have to look for a GPU first.
        this.#offerEngines().catch(() => {});
      },
    );
  };

  async #offerPipelines(): Promise<void> {
    const pipelines = (await server.pipelines()).filter(({ inputs }) => inputs === 1);
    const named = (name: string): PipelineInfo | undefined =>
      pipelines.find((pipeline) => pipeline.name === name);
    const wanted = this.#controls.settings.pipeline;
    const chosen = named(wanted) ?? named(DEFAULT_PIPELINE) ?? pipelines.at(0);
    if (!chosen) throw new Error("The server offers no pipeline that takes one frame.");
    if (chosen.name !== wanted && wanted !== DEFAULT_PIPELINE) {
      complain(
        `This server has no pipeline called “${wanted}” that takes one frame, so the page runs ${chosen.name}.`,
      );
    }
    this.#controls.offer(pipelines, chosen);
  }

  async #offerEngines(): Promise<void> {
    const engines = await listEngines(server.url, { token: server.token });
    const { engine } = this.#controls.settings;
    if (engine !== undefined && !engines.some(({ name }) => name === engine)) {
      complain(`This server has no engine called “${engine}”, so it uses its own choice.`);
      this.#controls.change({ engine: undefined });
    }
    this.#controls.offerEngines(engines);
  }

  #follow(state: SourceState): void {
    const source = state.status === "open" ? state.source : undefined;
    this.#source = state;
    this.#streamer.setFeed(source);
    this.#preview.follow(source);
    this.#sources.show(state);
    this.#forgetResults();
  }

  #showPhase(phase: Phase, error?: unknown): void {
    const { info } = this.#streamer;
    if (phase === "connecting" || phase === "lost") {
      this.#isReconnecting = false;
      this.#upload.reset();
      showBank(undefined);
    }
    if (info) this.#controls.follow(info.lane);
    if (!this.#isReconnecting) showServerNotice(phase, error, this.#controls, this.#connect);
    showInfo(info);
    this.#forgetResults();
  }

  #showRetry(isReconnecting: boolean): void {
    this.#isReconnecting = isReconnecting;
    showRetry("server", isReconnecting, this.#connect);
    if (isReconnecting) this.#forgetResults();
  }

  #showResult(shot: Shot, result: ProcessedFrame): void {
    const now = performance.now();
    const isFirst = this.#cost === undefined;
    this.#cost = { ...result.stats, latencyMs: now - shot.sentAt };
    if (!this.#streamer.paused) this.#meter.record(shot.sentAt, now);
    this.#panes.show(shot, result);
    if (isFirst) this.#showReadings();
  }

  /** What was shown and measured so far describes settings that no longer hold. */
  #forgetResults(): void {
    this.#panes.markStale();
    this.#meter.reset();
    this.#cost = undefined;
    this.#showReadings();
  }

  #showReadings(): void {
    const [now, streamer] = [performance.now(), this.#streamer];
    const { underWay } = this.#upload;
    const activity = activityOf(streamer, this.#source, underWay, this.#isReconnecting);
    // First, since it reads the layout, which the rest then changes.
    this.#wire.paint();
    showStatus(activity, streamer, now);
    this.#upload.show(streamer.info, activity === "keying");
    showBackend(streamer.info);
    showCost(this.#cost);
    showRate(this.#switcher.source?.still ? undefined : this.#meter.perSecond(now));
  }

  readonly #animate = (): void => {
    if (this.#timers) this.#timers.animation = requestAnimationFrame(this.#animate);
    this.#streamer.poll();
    if (!this.#streamer.paused && this.#streamer.info?.lane !== "live") this.#preview.paint();
  };
}
