import { beforeAll, expect, test } from "vitest";
import { loadWasm } from "../../web/sdk/wasm.ts";
import { Noise } from "./noise.ts";
import { chooseWidths, errorBounds } from "./widths.ts";

beforeAll(loadWasm);
const FINEST = { up: 24, c0: 24, c1: 24 };
const model = (noise) => ({ noise, upSpan: 256, downSpan: 256, secretWeight: 1024 });

test("the bound is a little above each law's exact tail", () => {
  const bound = (law, widths = FINEST) =>
    errorBounds(model(Noise.of("x", law, 1)), 2 ** -40)(widths);
  const ratios = [
    bound("gaussian") / 7.144,
    bound("laplace") / ((40 * Math.LN2) / Math.SQRT2),
    bound("upload", { ...FINEST, up: 7 }) / 1,
  ];
  expect(Math.min(...ratios)).toBeGreaterThanOrEqual(1);
  expect(Math.max(...ratios)).toBeLessThan(1.2);
});

test("one cause adds up in full, and independent ones do not", () => {
  const one = Noise.of("x", "gaussian", 1);
  const [single, twice, apart] = [
    one,
    Noise.sum([one, one.times(-1)]),
    Noise.sum([one, one.times(1, 5)]),
  ].map((noise) => errorBounds(model(noise))(FINEST));
  expect(twice / single).toBeCloseTo(2, 1);
  expect(apart / single).toBeCloseTo(Math.SQRT2, 1);
});

test("the widths chosen meet the limit, and none can lose a bit", () => {
  for (const gain of [0.1, 1, 9, 40]) {
    const chosen = model(Noise.of("x", "upload", gain));
    const { bound, ...widths } = chooseWidths(chosen, 1);
    expect(bound).toBeLessThan(1);
    for (const name of ["up", "c0", "c1"])
      expect(errorBounds(chosen)({ ...widths, [name]: widths[name] - 1 })).toBeGreaterThanOrEqual(
        1,
      );
  }
  expect(chooseWidths(model(Noise.bias(1)), 1)).toBeUndefined();
});
