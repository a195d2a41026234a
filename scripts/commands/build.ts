import { existsSync } from "node:fs";
import { engineStep } from "../build/engine.ts";
import { nodeStep } from "../build/node.ts";
import { pageStep } from "../build/page.ts";
import { RTL_MODULE, rtlStep } from "../build/rtl.ts";
import { runIfStale } from "../build/step.ts";
import { wasmStep } from "../build/wasm.ts";
import { ROOT } from "../root.ts";
import { select } from "../select.ts";

const STEPS = { wasm: wasmStep, engine: engineStep, rtl: rtlStep, node: nodeStep, page: pageStep };

/** `npm run build [-- STEP...]`: brings dist/ up to date. */
export async function build(names: string[] = []): Promise<void> {
  for (const [name, step] of select(STEPS, names)) await runIfStale(ROOT, name, step);
}

/** The same, but the `rtl` step, whose tools are large, runs only once it has been asked for. */
export async function buildEssentials(): Promise<void> {
  await build(Object.keys(STEPS).filter((name) => name !== "rtl" || existsSync(RTL_MODULE)));
}
