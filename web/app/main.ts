import { connect, listEngines, listPipelines, type PipelineInfo } from "veilcast";
import { DEFAULT_PIPELINE, readStart } from "./settings.ts";
import { SourceSwitcher } from "./sources/switcher.ts";
import { RateMeter } from "./stream/rate-meter.ts";
import { type Phase, Streamer } from "./stream/streamer.ts";
import { byId } from "./view/dom.ts";
import { KeyProgress } from "./view/keys.ts";
import { clearNotice, showNotice } from "./view/notice.ts";
import { Panes } from "./view/panes.ts";
import { Preview } from "./view/preview.ts";
import {
  type FrameCost,
  showBackend,
  showBank,
  showCost,
  showInfo,
  showRate,
} from "./view/readings.ts";
import { showServerNotice } from "./view/server-notice.ts";
import { SettingsControls } from "./view/settings-controls.ts";
import { SourceControls } from "./view/source-controls.ts";
import { activityOf, showFrameProgress, showStatus } from "./view/status.ts";
import { followTabs } from "./view/tabs.ts";
import { WirePane } from "./view/wire.ts";

/** At the pace of fast video, figures would be unreadable and the ciphertext would strobe. */
const READINGS_INTERVAL_MS = 200;

const start = readStart(location.search);
const panes = new Panes();
const wire = new WirePane();
const preview = new Preview();
const keys = new KeyProgress();
const meter = new RateMeter();
let cost: FrameCost | undefined;

const streamer = new Streamer(start.settings, {
  onPhase: showPhase,
  onBank: showBank,
  onCiphertext: (message) => wire.record(message),
  onProgress(progress) {
    if (progress.stage === "frame") showFrameProgress(progress);
    else keys.record(progress);
  },
  onResult(shot, result) {
    const now = performance.now();
    const isFirst = cost === undefined;
    cost = { ...result.stats, latencyMs: now - shot.sentAt };
    if (!streamer.paused) meter.record(shot.sentAt, now);
    panes.show(shot, result);
    if (isFirst) showReadings();
  },
});

const controls = new SettingsControls(start.settings, (settings) => {
  streamer.setSettings(settings);
  forgetResults();
});

const switcher = new SourceSwitcher((state) => {
  const source = state.status === "open" ? state.source : undefined;
  streamer.setFeed(source);
  preview.follow(source);
  sourceControls.show(state);
  forgetResults();
});
const sourceControls = new SourceControls(switcher);

function openConnection(): void {
  void streamer.open(
    (options) => connect(location.href, options),
    async () => {
      await Promise.all([offerPipelines(), offerEngines()]);
    },
  );
}

async function offerPipelines(): Promise<void> {
  // The page has one frame of bytes to give.
  const pipelines = (await listPipelines(location.href)).filter(
    ({ inputs, range: [low, high] = [0, 255] }) => inputs === 1 && low <= 0 && high >= 255,
  );
  const named = (name: string): PipelineInfo | undefined =>
    pipelines.find((pipeline) => pipeline.name === name);
  const wanted = controls.settings.pipeline;
  const chosen = named(wanted) ?? named(DEFAULT_PIPELINE) ?? pipelines.at(0);
  if (!chosen) throw new Error("The server offers no pipeline that takes one frame.");
  if (chosen.name !== wanted && wanted !== DEFAULT_PIPELINE) {
    complain(
      `This server has no pipeline called “${wanted}” that takes one frame, so the page runs ${chosen.name}.`,
    );
  }
  controls.offer(pipelines, chosen);
}

async function offerEngines(): Promise<void> {
  const [engines, { engine }] = [await listEngines(location.href), controls.settings];
  if (engine !== undefined && !engines.some(({ name }) => name === engine)) {
    complain(`This server has no engine called “${engine}”, so it uses its own choice.`);
    controls.change({ engine: undefined });
  }
  controls.offerEngines(engines);
}

function complain(complaint: string): void {
  start.complaints.push(complaint);
  showComplaints();
}

function showComplaints(): void {
  if (start.complaints.length === 0) return;
  showNotice("address", {
    title: "A setting was ignored.",
    message: start.complaints.join(" "),
    actions: { Dismiss: () => clearNotice("address") },
  });
}

function showPhase(phase: Phase, error?: unknown): void {
  if (phase === "connecting" || phase === "lost") {
    keys.reset();
    showBank(undefined);
  }
  if (streamer.info) controls.follow(streamer.info.lane);
  showServerNotice(phase, error, controls, openConnection);
  showInfo(streamer.info);
  forgetResults();
}

/** What was shown and measured so far describes settings that no longer hold. */
function forgetResults(): void {
  panes.markStale();
  meter.reset();
  cost = undefined;
  showReadings();
}

function showReadings(): void {
  const now = performance.now();
  const activity = activityOf(streamer, switcher.source, keys.underWay);
  showStatus(activity, streamer, now);
  keys.show(streamer.info, activity === "keying");
  showBackend(streamer.info);
  wire.paint();
  showCost(cost);
  showRate(switcher.source?.still ? undefined : meter.perSecond(now));
}

function animate(): void {
  requestAnimationFrame(animate);
  streamer.poll();
  const isShown = !byId("video-panel").hidden;
  if (isShown && !streamer.paused && streamer.info?.lane !== "live") preview.paint();
}

byId("pause").addEventListener("click", () => {
  streamer.setPaused(!streamer.paused);
  meter.reset();
  showReadings();
});

showComplaints();
sourceControls.choose(start.source);
openConnection();
followTabs({ suspend: () => streamer.close(), resume: openConnection });
animate();
setInterval(showReadings, READINGS_INTERVAL_MS);
