import type { Progress } from "veilcast";
import type { SourceState } from "../sources/switcher.ts";
import type { Streamer } from "../stream/streamer.ts";
import { byId, setProgress, setText } from "./dom.ts";
import { formatCount, formatDuration } from "./format.ts";

const HEADLINES = {
  connecting: "Connecting",
  keying: "Sending the boot lane's keys",
  draining: "Waiting for the frames already sent",
  configuring: "Changing settings",
  refused: "Settings refused",
  reconnecting: "Reconnecting",
  lost: "Not connected",
  paused: "Paused",
  opening: "Waiting for the source",
  waiting: "No source",
  streaming: "Streaming",
  processing: "Processing the image",
  done: "Image done",
};

type Activity = keyof typeof HEADLINES;

export function activityOf(
  streamer: Streamer,
  source: SourceState | undefined,
  keysUnderWay: boolean,
  reconnecting: boolean,
): Activity {
  const { phase } = streamer;
  if (reconnecting) return "reconnecting";
  if (keysUnderWay && (phase === "connecting" || phase === "configuring")) return "keying";
  if (phase === "configuring" && streamer.inFlight.length > 0) return "draining";
  if (phase !== "ready") return phase;
  if (streamer.paused) return "paused";
  if (source?.status !== "open") return source?.status === "opening" ? "opening" : "waiting";
  if (!source.source.still) return "streaming";
  return streamer.inFlight.length > 0 ? "processing" : "done";
}

/** What the result pane says while it has nothing for the current settings. */
function placeholderFor(activity: Activity): string {
  const computing = activity === "streaming" || activity === "processing";
  return computing ? "The server is computing" : HEADLINES[activity];
}

/** Says what the page is doing, and how long the oldest frame has been away. */
export function showStatus(activity: Activity, streamer: Streamer, now: number): void {
  const { inFlight } = streamer;
  setText("status", HEADLINES[activity]);
  byId("status").dataset.state = activity;
  byId("status").dataset.inFlight = String(inFlight.length);
  setText("pause", streamer.paused ? "Resume" : "Pause");
  setText(
    "in-flight",
    inFlight.length > 0
      ? `${formatCount(inFlight.length, "frame")} out · ${formatDuration(now - inFlight[0].sentAt)}`
      : "",
  );
  setText("result-empty", placeholderFor(activity));
  byId("frame-progress").hidden = inFlight.length === 0;
}

/** Shows how far the oldest frame has come. Without a report, the bar shows only that it waits. */
export function showFrameProgress(progress?: Progress): void {
  const underWay = progress && progress.done > 0 && progress.done < progress.total;
  setProgress("frame-progress", underWay ? progress.done / progress.total : undefined);
}
