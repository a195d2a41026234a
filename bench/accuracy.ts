import { Cipher, Key, KeyPieces } from "#wasm";
import { type Engine, type KeySet, Urgency } from "../server/engines/engine.ts";
import { startEngine } from "../server/engines/index.ts";
import { builtInPipelines } from "../server/language/built-in.ts";
import { maskPlan } from "../server/planner/mask.ts";
import { type Plan, plan } from "../server/planner/plan.ts";
import type { Program } from "../server/planner/program.ts";
import { errorBounds } from "../server/planner/widths.ts";
import { aligned, bytesOf, loadScheme, type Scheme } from "../server/scheme.ts";
import { type PictureName, picture } from "./pictures.ts";
import { applyPlain, plainFilters } from "./plain-filters.ts";
import { table, targets } from "./report.ts";

const SHAPE = { width: 252, height: 124, channels: 1 };
const PICTURES: PictureName[] = ["noise", "speckle", "scene", "white"];
/** Each pipeline gets two million samples. The heavy tail depends on the key, so keys vary too. */
const [KEYS, FRAMES_A_KEY] = [4, 17];
/** A chance that this many samples can check, beside the one that is promised. */
const VISIBLE_CHANCE = 1e-4;

interface Tally {
  name: string;
  plan: Plan;
  samples: number;
  squares: number;
  worst: number;
  pastVisibleBound: number;
}

/** Every sample's error before rounding, on OpenFHE, against the planner's bounds. */
export async function accuracy(): Promise<void> {
  const scheme = await loadScheme();
  const engine = await startEngine("openfhe", scheme);
  const tallies = builtInPipelines.map((pipeline) => {
    const counts = { samples: 0, squares: 0, worst: 0, pastVisibleBound: 0 };
    return { name: pipeline.name, plan: plan(scheme, pipeline, SHAPE), ...counts };
  });
  for (let round = 0; round < KEYS; round++) {
    const key = new Key(scheme.preset);
    const [pieces, cipher] = [new KeyPieces(key), new Cipher(key)];
    const keys = {
      pieces: Array.from({ length: scheme.preset.keyPieces }, (_, index) => pieces.piece(index)),
    };
    const frames = Array.from({ length: FRAMES_A_KEY }, () => tallies).flat();
    await Promise.all(
      frames.map((tally, counter) => measure({ scheme, engine, keys, cipher }, tally, counter)),
    );
    engine.forget(keys);
  }
  await engine.close();

  table(
    ["Pipeline", "Samples", "RMS error", "Worst", "Bound at 2^−40", "Share past the bound at 1e−4"],
    tallies.map(({ name, plan, samples, squares, worst, pastVisibleBound }) => [
      name,
      samples,
      Math.sqrt(squares / samples),
      worst,
      plan.errorBound,
      pastVisibleBound / samples,
    ]),
  );
  targets([
    [
      "Samples checked, millions",
      tallies.reduce((sum, { samples }) => sum + samples, 0) / 1e6,
      "at least",
      10,
    ],
    [
      "Worst error over its bound",
      Math.max(...tallies.map(({ worst, plan }) => worst / plan.errorBound)),
      "at most",
      1,
    ],
  ]);
}

interface Parties {
  scheme: Scheme;
  engine: Engine;
  keys: KeySet;
  cipher: Cipher;
}

async function measure(
  { scheme, engine, keys, cipher }: Parties,
  tally: Tally,
  counter: number,
): Promise<void> {
  const { bridge, chain } = scheme;
  const { layout, manifest, widths, finish, phases, errorModel } = tally.plan;
  const run = async (
    program: Program,
    inputs: Uint8Array[],
    urgency: Urgency,
  ): Promise<Uint8Array[]> => (await engine.run({ program, keys, inputs, urgency })).outputs;
  const frame = picture(PICTURES[counter % PICTURES.length], SHAPE.width, SHAPE.height, 1, counter);
  const [id, count] = [BigInt(counter), layout.results(0)];
  const message = cipher.encrypt(
    layout.gather(frame.data, 0),
    Uint32Array.from(manifest.up.table),
    widths.up,
  );
  const c0 = bridge.c0(message, cipher.seed, id, layout.samples(0), widths.up);
  const c1 = bytesOf(bridge.limbs(bridge.c1(cipher.seed, id), chain.length));
  const mask = await run(maskPlan(scheme).program, [c1], Urgency.awaitedMask);
  const [limbs] = await run(finish, [...mask, ...phases(c0)], Urgency.reply);
  const reply = bridge.reply(new BigUint64Array(aligned(limbs)), id, count, widths.c0, widths.c1);

  // The client gives out only bytes, so each sample's turn is read through 256 narrow windows.
  const { origin, span, low } = manifest.down;
  const [turns, window] = [new Float64Array(frame.data.length), new Uint8Array(frame.data.length)];
  const steps = 255 * 256;
  for (let start = 0; start < steps; start += 255) {
    const shift = Math.round(origin + 2 ** 32 * (1 - start / steps)) >>> 0;
    layout.scatter(cipher.decrypt(reply, id, count, shift, steps, 0), 0, window);
    window.forEach((step, at) => {
      if (step < 255) turns[at] = (start + step + 0.5) / steps;
    });
  }
  const visibleBound = errorBounds(errorModel, VISIBLE_CHANCE)(widths);
  applyPlain(plainFilters[tally.name], frame).forEach((value, at) => {
    const error = Math.abs(low + span * turns[at] - 0.5 - value);
    tally.samples++;
    tally.squares += error ** 2;
    tally.worst = Math.max(tally.worst, error);
    tally.pastVisibleBound += Number(error > visibleBound);
  });
}
