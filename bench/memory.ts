import { fileURLToPath } from "node:url";
import { execaNode } from "execa";
import { inChromium } from "./client/chromium.ts";
import type * as Page from "./memory/in-page.ts";
import { WORKLOADS } from "./memory/workloads.ts";
import { type Target, table, targets } from "./report.ts";
import { serve } from "./served.ts";

const IN_NODE = fileURLToPath(new URL("memory/in-node.js", import.meta.url));
/** Over 8,000 frames, a leak of 250 bytes in each would pass this. */
const FLAT_MB = 2;

/** Each gives the bytes that a client holds, early in a workload and at its end. */
const PLACES: Record<string, (name: string, server: string) => Promise<number[]>> = {
  async Node(name, server) {
    const { stdout } = await execaNode(IN_NODE, [name, server], { nodeOptions: ["--expose-gc"] });
    return JSON.parse(stdout);
  },
  Chromium: (name, server) =>
    inChromium(
      async (page) => {
        const module = await page.evaluateHandle<typeof Page>('import("/dist/bench/memory/in-page.js")');
        return module.evaluate((here, [name, server]) => here.readingsHere(name, server), [name, server]);
      },
      // Or a reading waits up to 20 s for a collection.
      ["--enable-blink-features=ForceEagerMeasureMemory"],
    ),
};

/** Whether the SDK's memory stays flat, with the server in another process. */
export async function memory(): Promise<void> {
  const server = await serve();
  const rows = [];
  const goals: Target[] = [];
  try {
    for (const [name, { rounds }] of Object.entries(WORKLOADS)) {
      for (const [place, measure] of Object.entries(PLACES)) {
        const [early, last] = (await measure(name, server.url)).map((bytes) => bytes / 1e6);
        rows.push([name, rounds, place, early, last]);
        goals.push([`MB gained in ${place}: ${name}`, last - early, "at most", FLAT_MB]);
      }
    }
  } finally {
    await server.stop();
  }
  table(["Work", "Rounds", "In", "MB after a fifth", "MB at the end"], rows);
  targets(goals);
}
