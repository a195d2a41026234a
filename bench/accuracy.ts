import { createServer, type EngineName, pipeline } from "../server/index.ts";
import { builtInDefinitions } from "../server/language/built-in.ts";
import { errorBounds } from "../server/planner/analysis/widths.ts";
import { plan } from "../server/planner/plan.ts";
import { loadScheme } from "../server/scheme.ts";
import { connect, type Frame, type Lane } from "../web/sdk/index.ts";
import { type PictureName, picture } from "./pictures.ts";
import { applyBuiltIn } from "./plain-filters.ts";
import { table, targets } from "./report.ts";

const SHAPE = { width: 252, height: 124, channels: 1 };
const PICTURES: PictureName[] = ["noise", "speckle", "scene", "white"];
/** Each row gets two million samples. The heavy tail depends on the key, so keys vary too. */
const [KEYS, FRAMES_A_KEY] = [4, 17];
/** A chance that this many samples can check, beside the one that is promised. */
const VISIBLE_CHANCE = 1e-4;
const CASES: [name: string, lane: Lane, tolerance: number, publicKey?: boolean][] = [
  ["identity", "boot", 0.5],
  ["blur", "boot", 1],
  ["sharpen", "boot", 1],
  ["edges", "boot", 1],
  ["invert", "boot", 0.5, true],
  ["identity", "live", 0.5],
  ["blur", "live", 1],
  ["sharpen", "live", 1],
  ["background", "live", 1],
  ["blur", "live", 1, true],
];

/**
 * Every sample's error against the planner's bounds. Each pipeline is given its promise as a
 * tolerance, which makes the client hand out results before it rounds them.
 */
export async function accuracy(engine: EngineName): Promise<void> {
  const scheme = await loadScheme();
  const tallies = CASES.map(([name, lane, tolerance, publicKey]) => {
    const unrounded = pipeline(name, builtInDefinitions[name][0], { tolerance });
    const { models, widths, manifest } = plan(scheme, unrounded, { ...SHAPE, lane, publicKey });
    const bounds = {
      promised: manifest.errorBound,
      visible: errorBounds(models[0], VISIBLE_CHANCE)(widths),
    };
    const counts = { samples: 0, squares: 0, worst: 0, pastVisible: 0 };
    return { name, lane, publicKey, unrounded, ...bounds, ...counts };
  });
  const app = await createServer({
    engine,
    pipelines: tallies.map(({ unrounded }) => unrounded),
    prepareAhead: false,
  });
  const url = await app.listen({ port: 0, host: "127.0.0.1" });
  for (let round = 0; round < KEYS; round++) {
    const veil = await connect(url, { pipeline: "identity", ...SHAPE });
    const frames = Array.from({ length: FRAMES_A_KEY }, (_, at) =>
      picture(
        PICTURES[at % PICTURES.length],
        SHAPE.width,
        SHAPE.height,
        1,
        round * FRAMES_A_KEY + at,
      ),
    );
    for (const tally of tallies) {
      const { name: pipeline, lane, publicKey } = tally;
      await veil.configure({ pipeline, lane, publicKey, ...SHAPE });
      const earlier: Frame[] = [];
      for await (const { values = [] } of veil.stream(frames)) {
        const frame = frames[earlier.length];
        for (const [at, wanted] of applyBuiltIn(tally.name, frame, earlier).entries()) {
          const error = Math.abs(values[at] - wanted);
          tally.samples++;
          tally.squares += error ** 2;
          tally.worst = Math.max(tally.worst, error);
          tally.pastVisible += Number(error > tally.visible);
        }
        earlier.push(frame);
      }
    }
    await veil.close();
  }
  await app.close();

  table(
    [
      "Pipeline",
      "Lane",
      "Samples",
      "RMS error",
      "Worst",
      "Bound at 2^−40",
      "Share past the bound at 1e−4",
    ],
    tallies.map(({ name, lane, publicKey, samples, squares, worst, promised, pastVisible }) => [
      publicKey ? `${name}, public key` : name,
      lane,
      samples,
      Math.sqrt(squares / samples),
      worst,
      promised,
      pastVisible / samples,
    ]),
  );
  const booted = tallies.filter(({ lane }) => lane === "boot");
  targets([
    [
      `Samples checked on ${engine}, millions`,
      booted.reduce((sum, { samples }) => sum + samples, 0) / 1e6,
      "at least",
      10,
    ],
    [
      "Worst error over its bound",
      Math.max(...tallies.map(({ worst, promised }) => worst / promised)),
      "at most",
      1,
    ],
  ]);
}
