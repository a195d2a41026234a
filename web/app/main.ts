import { connect, listPipelines, type PipelineInfo, VeilcastError } from "veilcast";
import { DEFAULT_PIPELINE, readStart } from "./settings.ts";
import { feedFrom } from "./sources/feed.ts";
import { SourceSwitcher } from "./sources/switcher.ts";
import { RateMeter } from "./stream/rate-meter.ts";
import { type Phase, Streamer } from "./stream/streamer.ts";
import { byId } from "./view/dom.ts";
import { JobControls } from "./view/job-controls.ts";
import { clearNotice, showNotice } from "./view/notice.ts";
import { Panes } from "./view/panes.ts";
import { Preview } from "./view/preview.ts";
import { type FrameCost, showBank, showCost, showInfo, showRate } from "./view/readings.ts";
import { SourceControls } from "./view/source-controls.ts";
import { beginStartup, endStartup, showStartupProgress } from "./view/startup.ts";
import { showFrameProgress, showStatus } from "./view/status.ts";
import { WirePane } from "./view/wire.ts";

/** Figures that changed with every frame of fast video would be unreadable. */
const READINGS_INTERVAL_MS = 200;

const start = readStart(location.search);
const panes = new Panes();
const wire = new WirePane();
const preview = new Preview();
const meter = new RateMeter();
let cost: FrameCost | undefined;

const streamer = new Streamer(start.job, {
  onPhase: showPhase,
  onBank: showBank,
  onCiphertext: (message) => wire.record(message),
  onProgress(progress) {
    if (progress.stage === "frame") showFrameProgress(progress);
    else showStartupProgress(progress);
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

const jobControls = new JobControls(start.job, (job) => {
  streamer.setJob(job);
  forgetResults();
});

const switcher = new SourceSwitcher((state) => {
  const source = state.status === "open" ? state.source : undefined;
  streamer.setFeed(source && feedFrom(source));
  preview.follow(source);
  sourceControls.show(state);
  forgetResults();
});
const sourceControls = new SourceControls(switcher);

function openConnection(): void {
  void streamer.open((options) => connect(location.href, options), offerPipelines);
}

async function offerPipelines(): Promise<void> {
  const pipelines = await listPipelines(location.href);
  const named = (name: string): PipelineInfo | undefined =>
    pipelines.find((pipeline) => pipeline.name === name);
  const wanted = jobControls.job.pipeline;
  const chosen = named(wanted) ?? named(DEFAULT_PIPELINE) ?? pipelines.at(0);
  if (!chosen) throw new Error("It offers no pipelines.");
  if (chosen.name !== wanted && wanted !== DEFAULT_PIPELINE) {
    complain(`This server has no pipeline called “${wanted}”, so it runs ${chosen.name}.`);
  }
  jobControls.offer(pipelines, chosen);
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
  if (phase === "connecting") beginStartup();
  else endStartup();
  if (phase === "connecting" || phase === "lost") showBank(undefined);
  if (phase === "lost" || phase === "refused") {
    showNotice("server", {
      title: phase === "lost" ? "Processing has stopped." : "The server refused these settings.",
      message: error instanceof Error ? error.message : String(error),
      actions: { Reconnect: openConnection },
    });
    byId("server-notice").dataset.code = error instanceof VeilcastError ? error.code : "";
  } else {
    clearNotice("server");
  }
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
  showStatus(streamer, switcher.source, now);
  showCost(cost);
  showRate(switcher.source?.still ? undefined : meter.perSecond(now));
}

function animate(): void {
  requestAnimationFrame(animate);
  streamer.poll();
  wire.paint();
  if (!streamer.paused) preview.paint();
}

byId("pause").addEventListener("click", () => {
  streamer.setPaused(!streamer.paused);
  meter.reset();
  showReadings();
});

showComplaints();
sourceControls.choose(start.source);
openConnection();
animate();
setInterval(showReadings, READINGS_INTERVAL_MS);
