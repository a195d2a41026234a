import { showKeyCard } from "../key/card.ts";
import { KeyHolder } from "../key/holder.ts";
import { VideoPanel } from "../video.ts";
import { complain } from "./complaints.ts";
import { byId } from "./dom.ts";

interface Panel {
  enter?(): void;
  leave?(): void;
}

/** The first is the default. The others' code loads when they open. */
const TABS: Record<string, (keys: KeyHolder) => Promise<Panel>> = {
  video: async (keys) => new VideoPanel(keys),
  watch: async (keys) => new (await import("../watch/panel.ts")).WatchPanel(keys),
  benchmark: async () => (await import("../benchmark/panel.ts")).Panel.open(),
};

/** Shows the tab that the address's fragment names. */
export function followTabs(): void {
  const keys = new KeyHolder();
  const panels: Record<string, Promise<Panel>> = {};
  let shown = "";

  function load(tab: string): Promise<Panel> {
    return TABS[tab](keys).catch(() => {
      complain(`The ${tab} tab did not load. Reload the page to try again.`);
      return {};
    });
  }

  function show(): void {
    const chosen = Object.keys(TABS).find((tab) => location.hash === `#${tab}`) ?? "video";
    if (chosen === shown) return;
    for (const tab of Object.keys(TABS)) {
      byId(`${tab}-panel`).hidden = tab !== chosen;
      byId(`${tab}-tab`).ariaCurrent = tab === chosen ? "page" : null;
    }
    void panels[shown]?.then((panel) => panel.leave?.());
    panels[chosen] ??= load(chosen);
    void panels[chosen].then((panel) => panel.enter?.());
    shown = chosen;
  }

  showKeyCard(keys);
  addEventListener("hashchange", show);
  show();
}
