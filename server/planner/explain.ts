import type { Lane } from "../../web/sdk/types.ts";
import type { Widths } from "./analysis/widths.ts";
import { maskPlan } from "./boot/mask.ts";
import { layoutOf, type Plan } from "./plan.ts";

/** What a plan costs. Counts are for one batch, and bytes leave out headers and keys. */
export interface Explanation {
  preset: string;
  lane: Lane;
  /** The frames that travel together, and the ciphertexts that carry them up. */
  batch: number;
  ciphertexts: number;
  /** The share of those ciphertexts' slots that are used, and that hold a pixel rather than a halo. */
  fill: { used: number; pixels: number };
  /** The products in the longest chain. */
  depth: number;
  bits: Widths;
  /** For each sample of the frames. */
  bytesUp: number;
  bytesDown: number;
  /** The largest error of a result before rounding, but for `MISS_CHANCE`. */
  errorBound: number;
  heldBytes: number;
  operations: {
    /** Of what the client sends, and in mid-pipeline. */
    bootstraps: number;
    midBootstraps: number;
    clientAids: number;
    /** These leave out the masks of the bootstraps. */
    multiplications: number;
    keySwitches: number;
    plainProducts: number;
    rescales: number;
    replies: number;
  };
}

export function explain(plan: Plan): Explanation {
  const { scheme, shape, manifest, stages, widths } = plan;
  const { preset, lane, batch, feeds, rounds, result, stacked, errorBound } = manifest;
  const layout = layoutOf(plan, batch);
  const tiles = Array.from({ length: layout.tiles }, (_, tile) => tile);
  const overTiles = (count: (tile: number) => number): number =>
    tiles.reduce((sum, tile) => sum + count(tile), 0);
  const counts = new Map<string, number>();
  const count = (name: string, times: number): unknown =>
    counts.set(name, (counts.get(name) ?? 0) + times);
  for (const { perTile, wires } of stages) {
    const times = perTile ? layout.tiles : 1;
    for (const { program } of wires) {
      if (!program) continue;
      if (program === maskPlan(scheme).program) count("mask", times);
      else
        for (const { op, args } of program.operations)
          count(op, times * (op === "dot" ? args.length / 2 : 1));
    }
  }

  const [sent, returned] = [
    overTiles((tile) => layout.samples(tile)),
    overTiles((tile) => layout.results(tile)),
  ];
  const isNumbers = result.form === "numbers";
  let replies = isNumbers ? 1 : layout.tiles * result.decodings.length;
  let bitsUp = sent * feeds.length * widths.up;
  let bitsDown =
    replies * scheme.degree * widths.c1 +
    (isNumbers ? 1 : returned) * result.decodings.length * widths.c0;
  for (const { perTile, aids } of rounds) {
    const [times, samples] = perTile ? [layout.tiles, sent] : [1, scheme.degree];
    for (const { origins, bits } of aids) {
      count("aid", times);
      replies += times * origins.length;
      bitsUp += samples * bits;
      bitsDown +=
        origins.length * (times * scheme.degree * plan.aidWidths.c1 + samples * plan.aidWidths.c0);
    }
  }
  const slots = layout.tiles * scheme.degree;
  const pixels = batch * shape.width * shape.height;
  const [ciphertexts, samples] = [
    layout.tiles * feeds.length,
    pixels * shape.channels * manifest.inputs,
  ];
  const of = (name: string): number => counts.get(name) ?? 0;
  return {
    preset,
    lane,
    batch,
    ciphertexts,
    fill: { used: sent / slots, pixels: (pixels * (stacked ? shape.channels : 1)) / slots },
    depth: plan.depth,
    bits: widths,
    bytesUp: bitsUp / 8 / samples,
    bytesDown: bitsDown / 8 / samples,
    errorBound,
    heldBytes: plan.heldBytes,
    operations: {
      bootstraps: lane === "boot" ? ciphertexts + of("aid") : 0,
      midBootstraps: of("mask"),
      clientAids: of("aid"),
      multiplications: of("multiply"),
      keySwitches: of("switch"),
      plainProducts: lane === "boot" ? of("dot") : layout.tiles * plan.taps,
      rescales: of("rescale"),
      replies,
    },
  };
}
