import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import type { Browser } from "@playwright/test";
import { execaNode } from "execa";
import { inChromium } from "./client/chromium.ts";
import type * as Page from "./memory/in-page.ts";
import { type Reading, WORKLOADS } from "./memory/workloads.ts";
import { format, type Target, table, targets } from "./report.ts";
import { serve } from "./served.ts";

const IN_NODE = fileURLToPath(new URL("memory/in-node.js", import.meta.url));
/** The most MB that a workload may gain. A process's size also moves as its allocator keeps or returns pages. */
const FLAT: Reading = { held: 2, resident: 30 };
const KINDS = ["held", "resident"] as const;

/** Whether the SDK's memory stays flat, with the server in another process. */
export async function memory(): Promise<void> {
  const server = await serve();
  const rows = [];
  const gains: Reading[] = [];
  try {
    for (const [name, { rounds }] of Object.entries(WORKLOADS)) {
      for (const [place, measure] of Object.entries({ Node: inNode, Chromium: inPage })) {
        const [early, last] = await measure(name, server.url);
        const cells = KINDS.map((kind) =>
          [early, last].map((each) => format(each[kind] / 1e6)).join(" → "),
        );
        rows.push([name, rounds, place, ...cells]);
        gains.push({ held: last.held - early.held, resident: last.resident - early.resident });
      }
    }
  } finally {
    await server.stop();
  }
  table(["Work", "Rounds", "In", "MB held, from a fifth to the end", "MB resident"], rows);
  targets(
    KINDS.map(
      (kind): Target => [
        `The largest gain in MB ${kind}`,
        Math.max(...gains.map((gain) => gain[kind])) / 1e6,
        "at most",
        FLAT[kind],
      ],
    ),
  );
}

async function inNode(name: string, server: string): Promise<Reading[]> {
  const { stdout } = await execaNode(IN_NODE, [name, server], { nodeOptions: ["--expose-gc"] });
  return JSON.parse(stdout);
}

function inPage(name: string, server: string): Promise<Reading[]> {
  // Or a reading waits many seconds for a collection.
  const eager = "--enable-blink-features=ForceEagerMeasureMemory";
  return inChromium(
    async (page) => {
      const browser = page.context().browser() as Browser;
      await page.exposeFunction("residentBytes", () => rendererBytes(browser));
      const module = await page.evaluateHandle<typeof Page>(
        'import("/dist/bench/memory/in-page.js")',
      );
      return module.evaluate((here, { name, server }) => here.readingsHere(name, server), {
        name,
        server,
      });
    },
    [eager],
  );
}

/** The size of the largest renderer, which is the one that runs the page and its workers. */
async function rendererBytes(browser: Browser): Promise<number> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const sizes = processInfo
    .filter(({ type }) => type === "renderer")
    .map(async ({ id }) =>
      Number(/VmRSS:\s*(\d+)/.exec(await readFile(`/proc/${id}/status`, "utf8"))?.[1]),
    );
  return 1024 * Math.max(...(await Promise.all(sizes)));
}
