import { Layout, type Tiling } from "../../web/sdk/protocol/layout.ts";
import type { Shape } from "../../web/sdk/protocol/limits.ts";
import type { Scheme } from "../scheme.ts";
import type { Halo } from "./halo.ts";
import { rotationSteps } from "./rotations.ts";

/** What a tile costs to bootstrap and reply to, in a pipeline's key switches. */
const TILE_COST = 150;
/** Sending a full tile's samples counts as this many, so that bytes decide among near ties. */
const SENDING_COST = 10;

/** The strip width that costs the least, in ciphertexts and in the keys that a row's rotation takes. */
export function chooseTiling(
  scheme: Scheme,
  shape: Shape,
  halo: Halo,
): { tiling: Tiling; layout: Layout } | undefined {
  const sides = halo.left + halo.right;
  let best: { tiling: Tiling; layout: Layout; cost: number } | undefined;
  // Widest first, so that a tie goes to the fewest strips. A little padding can save rotations.
  for (let stride = shape.width + sides + Math.min(16, sides * 16); stride > sides; stride--) {
    const tiling = { stride, ...halo };
    const layout = Layout.of(shape, tiling, scheme.slots);
    if (!layout) continue;
    const rotations = (halo.top + halo.bottom) * rotationSteps(scheme, stride).length;
    const filled = layout.tiles - 1 + layout.samples(layout.tiles - 1) / scheme.degree;
    const cost = layout.tiles * (TILE_COST + rotations) + filled * SENDING_COST;
    if (!best || cost < best.cost) best = { tiling, layout, cost };
  }
  return best;
}
