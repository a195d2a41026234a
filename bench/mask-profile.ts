import { Key, KeyPieces, Preset } from "#wasm";
import { type Outcome, Urgency } from "../server/engines/engine.ts";
import { startEngine } from "../server/engines/index.ts";
import { maskPlan } from "../server/planner/boot/mask.ts";
import { TUNING } from "../server/planner/boot/tuning.ts";
import { bytesOf, loadScheme } from "../server/scheme.ts";
import { table } from "./report.ts";
import { median } from "./timing.ts";

const MASKS = 5;

/** Prints where a mask's time goes on one core of the `native` engine, and gives its keys' bytes. */
export async function maskProfile(): Promise<number> {
  const scheme = await loadScheme();
  const generator = new KeyPieces(new Key(new Preset(scheme.name)));
  const pieces = Array.from({ length: scheme.ring.keyPieces }, (_, at) => generator.piece(at));
  const c1 = scheme.ring.c1(new Uint8Array(32), 0n, TUNING[scheme.name].raisedBits);
  const task = { program: maskPlan(scheme).program, keys: { pieces }, inputs: [bytesOf(c1)] };

  const engine = await startEngine("native", scheme, 1);
  const profiles: NonNullable<Outcome["profile"]>[] = [];
  while (profiles.length < MASKS)
    profiles.push((await engine.run({ ...task, urgency: Urgency.reply })).profile ?? []);
  await engine.close();

  const rows = profiles[0].map(({ part, steps }, at) => [
    part,
    steps,
    median(profiles.map((each) => each[at].ms)),
  ]);
  table(["One mask on native", "Steps", "ms"], rows);
  return pieces.reduce((sum, { length }) => sum + length, 0);
}
