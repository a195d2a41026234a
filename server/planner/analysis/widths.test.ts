import { expect, test } from "vitest";
import { Noise } from "./noise.ts";
import { chooseWidths, errorBounds } from "./widths.ts";

const FINEST = { up: 24, c0: 24, c1: 24 };
const model = (noise) => ({ noise, span: 256, secretWeight: 1024, limit: 1 });
const boundOf = (noise) => errorBounds(model(noise))(FINEST);

test("the bound is a little above each law's exact tail", () => {
  const bound = (law, widths = FINEST) =>
    errorBounds(model(Noise.of("x", law, law === "upload" ? 256 : 1)), 2 ** -40)(widths);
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
    Noise.sum([one, { noise: one, factor: -1 }]),
    Noise.sum([one, { noise: one, dx: 5 }]),
  ].map(boundOf);
  expect(twice / single).toBeCloseTo(2, 1);
  expect(apart / single).toBeCloseTo(Math.SQRT2, 1);
});

test("a sum over a region, and fading state, are bounded by little more than their true errors", () => {
  const one = Noise.of("x", "gaussian", 0.01);
  const ratios = [
    boundOf(one.summed(400)) / boundOf(one) / Math.sqrt(400),
    boundOf(one.accumulated(0.9, 1)) / boundOf(one) / Math.sqrt(1 / (1 - 0.81)),
  ];
  expect(Math.min(...ratios)).toBeGreaterThan(0.98);
  expect(Math.max(...ratios)).toBeLessThan(1.4);
  expect(Noise.bias(1).summed(400).accumulated(0.5, 1).bias).toBe(800);
});

test("the widths chosen meet the limit, and none can lose a bit", () => {
  for (const gain of [0.1, 1, 9, 40]) {
    const chosen = model(Noise.of("x", "upload", 256 * gain));
    const widths = chooseWidths([chosen], 24);
    expect(errorBounds(chosen)(widths)).toBeLessThan(1);
    for (const name of ["up", "c0", "c1"])
      expect(errorBounds(chosen)({ ...widths, [name]: widths[name] - 1 })).toBeGreaterThanOrEqual(
        0.98,
      );
  }
  expect(chooseWidths([model(Noise.bias(1))], 24)).toBeUndefined();
});
