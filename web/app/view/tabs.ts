import type { Panel, Video } from "../benchmark/panel.ts";
import { byId, setText } from "./dom.ts";

/** Shows the tab that the address's fragment names. The benchmark's code loads when it opens. */
export function followTabs(video: Video): void {
  let panel: Promise<Panel | undefined> | undefined;

  async function load(): Promise<Panel | undefined> {
    try {
      return await (await import("../benchmark/panel.ts")).Panel.open(video);
    } catch {
      setText("benchmark-cards", "The benchmark did not load. Reload the page to try again.");
    }
  }

  function show(): void {
    const chosen = location.hash === "#benchmark" ? "benchmark" : "video";
    for (const tab of ["video", "benchmark"]) {
      byId(`${tab}-panel`).hidden = tab !== chosen;
      byId(`${tab}-tab`).ariaCurrent = tab === chosen ? "page" : null;
    }
    if (chosen === "benchmark") panel ??= load();
    else void panel?.then((opened) => opened?.stop());
  }

  addEventListener("hashchange", show);
  show();
}
