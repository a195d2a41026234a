import { engineStep } from "../build/engine.ts";
import { nodeStep } from "../build/node.ts";
import { pageStep } from "../build/page.ts";
import { rtlStep, rtlWasBuilt } from "../build/rtl.ts";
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
  const withRtl = await rtlWasBuilt();
  await build(Object.keys(STEPS).filter((name) => name !== "rtl" || withRtl));
}
