import { type Browser, chromium } from "@playwright/test";
import { chromiumLaunchOptions } from "../scripts/chromium.ts";
import { table, targets } from "./report.ts";
import { serve } from "./served.ts";

/** What each visit asks for, and how long it streams after its first frame. */
const VISITS = [
  { name: "As it opens: live, keys behind", query: "", seconds: 10 },
  {
    name: "Live, camera, colour 640×480",
    query: "lane=live&source=camera",
    seconds: 10,
    vga: true,
  },
  { name: "Boot lane on native, keys first", query: "pipeline=edges&lane=boot", seconds: 15 },
];
const CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];
const FIRST_FRAME_LIMIT_MS = 120_000;

interface Findings {
  firstFrameMs: number;
  frames: number;
  /** Of the page's main thread, from when it starts to connect. */
  longestTaskMs: number;
  /** The same, less the time that the system gave to other threads. */
  longestCpuMs: number;
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  ts: number;
  dur?: number;
  tdur?: number;
}

/** The built page in Chromium with an empty cache, beside a server that has just started. */
export async function page(): Promise<void> {
  const browser = await chromium.launch(await chromiumLaunchOptions(CAMERA));
  const found: Findings[] = [];
  try {
    for (const each of VISITS) found.push(await visit(browser, each));
  } finally {
    await browser.close();
  }
  table(
    [
      `Chromium ${Number.parseInt(browser.version(), 10)}`,
      "First frame, ms",
      "Frames",
      "Longest task, ms",
      "Most CPU in a task, ms",
    ],
    found.map((findings, at) => [VISITS[at].name, ...Object.values(findings)]),
  );
  const longest = Math.max(...found.map(({ longestTaskMs }) => longestTaskMs));
  targets([
    ["First decrypted frame as the page opens, ms", found[0].firstFrameMs, "at most", 3000],
    ["Longest main-thread task while streaming, ms", longest, "at most", 50],
  ]);
}

async function visit(
  browser: Browser,
  { query, seconds, vga }: (typeof VISITS)[0],
): Promise<Findings> {
  const server = await serve("--engine", "native");
  const tab = await browser.newPage();
  try {
    await tab.addInitScript(noteMoments);
    await browser.startTracing(tab, { categories: ["toplevel", "blink.user_timing"] });
    await tab.goto(`${server.url}/?${query}`);
    await tab.waitForFunction(() => performance.getEntriesByName("first frame").length, null, {
      polling: 250,
      timeout: FIRST_FRAME_LIMIT_MS,
    });
    if (vga) await tab.evaluate(pickVga);
    await tab.waitForTimeout(1000 * seconds);
    const { traceEvents } = JSON.parse(String(await browser.stopTracing()));
    return { ...(await tab.evaluate(readFrames)), ...longestTasks(traceEvents) };
  } finally {
    await tab.close();
    await server.stop();
  }
}

/** Runs in the page, before its own code. */
function noteMoments(): void {
  globalThis.Worker = class extends Worker {
    constructor(...call: ConstructorParameters<typeof Worker>) {
      super(...call);
      setTimeout(() => performance.mark("connecting"));
    }
  };
  const observer = new MutationObserver(() => {
    observer.disconnect();
    requestAnimationFrame(() => performance.mark("first frame"));
  });
  observer.observe(document, { subtree: true, attributeFilter: ["data-frames"] });
}

/** Playwright's own way to pick would load a large script on the thread that is being timed. */
function pickVga(): void {
  const picker = document.getElementById("size") as HTMLSelectElement;
  picker.value = "640x480";
  picker.dispatchEvent(new Event("change"));
}

function readFrames(): Pick<Findings, "firstFrameMs" | "frames"> {
  return {
    firstFrameMs: performance.getEntriesByName("first frame")[0].startTime,
    frames: Number(document.getElementById("result")?.dataset.frames),
  };
}

/** From a trace, since the page's own observer hears of no task under 50 ms. */
function longestTasks(events: TraceEvent[]): Pick<Findings, "longestTaskMs" | "longestCpuMs"> {
  const start = events.find(({ name }) => name === "connecting");
  const tasks = events.filter(
    ({ name, pid, tid, ts }) =>
      name.endsWith("RunTask") && pid === start?.pid && tid === start.tid && ts > start.ts,
  );
  if (tasks.length === 0) throw new Error("The trace holds no task of the page's thread.");
  const most = (clock: "dur" | "tdur"): number =>
    tasks.reduce((longest, task) => Math.max(longest, task[clock] ?? 0), 0) / 1000;
  return { longestTaskMs: most("dur"), longestCpuMs: most("tdur") };
}
