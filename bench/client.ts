import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { loadScheme } from "../server/scheme.ts";
import { CHECKOUT } from "./checkout.ts";
import { measureInChromium } from "./client/chromium.ts";
import { type Measurements, measure, type Row, SIZES, STEPS, type Step } from "./client/measure.ts";
import { SEAL_PIXELS } from "./peers/seal.ts";
import { TFHE_PIXELS } from "./peers/tfhe.ts";
import { format, type Target, table, targets } from "./report.ts";
import { serve } from "./served.ts";

const LEADS: Record<Step, number> = { encrypt: 15, decrypt: 10 };

const MODULES = {
  veilcast: "dist/wasm/client_bg.wasm",
  "node-seal": "node_modules/node-seal/dist/seal_throws.wasm",
  tfhe: "node_modules/tfhe/tfhe_bg.wasm",
};

/** Encryption, decryption and keys on one thread, beside node-seal and TFHE-rs. */
export async function client(): Promise<void> {
  const server = await serve();
  const setting = { server: server.url, wirePrime: (await loadScheme()).ring.wirePrime };
  const runs: [string, Measurements][] = [];
  try {
    runs.push(["Node", await measure(setting, "node-tfhe", await import("node-tfhe"))]);
    runs.push(await measureInChromium(setting));
  } finally {
    await server.stop();
  }

  for (const [platform, { rows }] of runs) showCosts(platform, rows);
  console.log(
    "\nVGA is grey; 1080p is colour, and each sample counts as a pixel. node-seal is shown in its quickest modes." +
      `\nPast ${format(SEAL_PIXELS)} pixels for node-seal, and ${format(TFHE_PIXELS)} for TFHE-rs,` +
      " a frame is timed on that many.",
  );

  const sizes = await Promise.all(Object.values(MODULES).map(gzippedKilobytes));
  table(["Wasm module", ...Object.keys(MODULES)], [["Gzipped, KB", ...sizes]]);
  targets([
    ...runs.flatMap(([platform, measurements]) => speedTargets(platform, measurements)),
    ["Evaluation keys, MB", runs[0][1].keys.bytes / 1e6, "at most", 135],
    ["The client's module, gzipped, KB", sizes[0], "at most", 60],
  ]);
}

function showCosts(platform: string, rows: Row[]): void {
  const columns = STEPS.flatMap((step) => SIZES.map(({ name }) => `${name}, ${step}`));
  table(
    [`${platform}, ns a pixel`, ...columns, "Bytes a pixel up"],
    rows.map(({ name, costs }) => [
      name,
      ...STEPS.flatMap((step) => costs.map((cost) => cost[step])),
      costs[0].bytes,
    ]),
  );
}

function speedTargets(platform: string, { rows, keys }: Measurements): Target[] {
  const withSecretKey = rows.filter(({ publicKey }) => !publicKey);
  const peers = withSecretKey.filter(({ ours }) => !ours);
  /** At the size where it is smallest, over whichever peer is quickest there. */
  const lead = ({ costs }: Row, step: Step): number =>
    Math.min(
      ...peers.flatMap((peer) => peer.costs.map((cost, at) => cost[step] / costs[at][step])),
    );
  const leads = withSecretKey
    .filter(({ ours }) => ours)
    .flatMap((row) =>
      STEPS.map((step): Target => {
        const what = `${platform}, ${row.name}: least lead over node-seal, ${step}`;
        return [what, lead(row, step), "at least", LEADS[step]];
      }),
    );
  return [...leads, [`${platform}: making evaluation keys, s`, keys.ms / 1000, "at most", 2]];
}

async function gzippedKilobytes(path: string): Promise<number> {
  return gzipSync(await readFile(new URL(path, CHECKOUT)), { level: 9 }).length / 1000;
}
