import type { Settings } from "../settings.ts";
import type { Phase } from "../stream/streamer.ts";
import { codeOf, failureNotice } from "./failure.ts";
import { clearNotice, messageOf, type Notice, showNotice } from "./notice.ts";
import type { SettingsControls } from "./settings-controls.ts";

const AID_EXPLAINED =
  "This device would decrypt the server's intermediate results, work on them and send them back encrypted.";

/** Says why frames have stopped, if they have, and offers the way on. */
export function showServerNotice(
  phase: Phase,
  error: unknown,
  controls: SettingsControls,
  reconnect: () => void,
): void {
  const code = codeOf(error);
  if (phase === "lost") {
    const notice = failureNotice("Processing has stopped.", error, reconnect);
    if (code === "no-gpu" || code === "no-rtl") {
      notice.actions = {
        ...notice.actions,
        "Use Wasm": () => controls.change({ backend: "wasm" }),
      };
    }
    showNotice("server", notice);
  } else if (phase === "refused") {
    showNotice("server", { ...refusal(code, messageOf(error), controls), code });
  } else {
    clearNotice("server");
  }
}

function refusal(code: string, message: string, controls: SettingsControls): Notice {
  const change = (settings: Partial<Settings>) => () => controls.change(settings);
  if (code === "needs-client-aid") {
    return {
      title: "This pipeline needs your consent.",
      message: `${message} ${AID_EXPLAINED}`,
      actions: { "Allow client-aided steps": change({ clientAided: true }) },
    };
  }
  const laneMayHelp = code === "cannot-plan" && controls.settings.lane !== undefined;
  return {
    title: "These settings were refused.",
    message,
    actions: laneMayHelp ? { "Let the server pick the lane": change({ lane: undefined }) } : {},
  };
}
