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
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  ts: number;
  dur?: number;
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
    if (vga) await tab.selectOption("#size", "640x480");
    await tab.waitForTimeout(1000 * seconds);
    const { traceEvents } = JSON.parse(String(await browser.stopTracing()));
    return { ...(await tab.evaluate(readFrames)), longestTaskMs: longestTask(traceEvents) };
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

function readFrames(): Omit<Findings, "longestTaskMs"> {
  return {
    firstFrameMs: performance.getEntriesByName("first frame")[0].startTime,
    frames: Number(document.getElementById("result")?.dataset.frames),
  };
}

/** From a trace, since the page's own observer hears of no task under 50 ms. */
function longestTask(events: TraceEvent[]): number {
  const start = events.find(({ name }) => name === "connecting");
  const tasks = events.filter(
    ({ name, pid, tid, ts }) =>
      name.endsWith("RunTask") && pid === start?.pid && tid === start.tid && ts > start.ts,
  );
  if (tasks.length === 0) throw new Error("The trace holds no task of the page's thread.");
  return tasks.reduce((longest, { dur = 0 }) => Math.max(longest, dur), 0) / 1000;
}
