import type { Progress } from "veilcast";
import { byId, setProgress, setText } from "./dom.ts";
import { formatBytes } from "./format.ts";

const STEPS = ["connect", "keygen", "upload"] as const;
type Step = (typeof STEPS)[number];

/** Shows the checklist of waits before the first frame, with only the first under way. */
export function beginStartup(): void {
  for (const step of STEPS) showStep(step, 0, "");
  showStep("connect", undefined, "");
  byId("startup").hidden = false;
}

export function showStartupProgress({ stage, done, total }: Progress): void {
  if (stage === "frame") return;
  showStep("connect", 1, "done");
  showStep(stage, done / total, formatBytes(done));
}

export function endStartup(): void {
  byId("startup").hidden = true;
}

function showStep(step: Step, fraction: number | undefined, detail: string): void {
  setProgress(`${step}-progress`, fraction);
  setText(`${step}-detail`, detail);
}
