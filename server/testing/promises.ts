import { expect } from "vitest";
import { picture } from "../../bench/pictures.ts";
import { applyBuiltIn, worstError } from "../../bench/plain-filters.ts";
import { evaluatePlain } from "./plain-image.ts";

/** A photo-like scene, black, white, a checkerboard and speckle, in bands and at every border. */
export function patchwork(width, height, channels) {
  const parts = ["scene", "black", "white", "checkerboard", "speckle"].map((name) =>
    picture(name, width, height, channels),
  );
  const data = parts[0].data.map(
    (_, at) => parts[Math.floor((5 * at) / parts[0].data.length)].data[at],
  );
  return { width, height, channels, data };
}

async function resultsOf(veil, job, inputs) {
  const [{ width, height, channels }] = [inputs[0]].flat();
  await veil.configure({ width, height, channels, ...job });
  if (job.lane) expect(veil.info.lane).toBe(job.lane);
  const results = [];
  for await (const result of veil.stream(inputs)) results.push(result);
  expect(results).toHaveLength(inputs.length);
  return results;
}

/** Checks a built-in pipeline's worst pixel. Frames must be of one shape. */
export async function expectPromiseKept(veil, pipeline, frames, job = { lane: "boot" }) {
  const errors = (await resultsOf(veil, { pipeline, ...job }, frames)).map(({ data }, at) =>
    worstError(data, applyBuiltIn(pipeline, frames[at], frames.slice(0, at))),
  );
  expect(Math.max(...errors)).toBeLessThanOrEqual(
    ["identity", "invert"].includes(pipeline) ? 0 : 1,
  );
}

/** Checks every result of a pipeline against the plain evaluation of its definition. */
export async function expectAgreement(veil, job, define, inputs) {
  const results = await resultsOf(veil, { clientAided: true, ...job }, inputs);
  const errors = evaluatePlain(define, inputs).map(({ values: wanted, ...shape }, at) => {
    const { data, values } = results[at];
    expect(results[at]).toMatchObject(shape);
    return values
      ? wanted.reduce((worst, value, k) => Math.max(worst, Math.abs(values[k] - value)), 0)
      : byteError(data, wanted);
  });
  const worst = Math.max(...errors);
  expect(worst).toBeLessThanOrEqual(veil.info.errorBound);
  if (veil.info.result.form === "bytes") expect(veil.info.errorBound).toBeLessThan(1);
  return worst;
}

/** The least error before rounding that explains the bytes. */
function byteError(data, wanted) {
  return wanted.reduce(
    (worst, value, at) =>
      Math.max(worst, Math.abs(data[at] - Math.min(255, Math.max(0, value))) - 0.5),
    0,
  );
}
