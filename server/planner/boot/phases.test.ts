import fc from "fast-check";
import { expect, test } from "vitest";
import { phases } from "./phases.ts";

test("phases are as exact as the cosine and sine, and unused slots stay zero", () => {
  const property = fc.property(fc.nat(2 ** 32 - 1), fc.nat(1), (turn, quarters) => {
    const angle = 2 * Math.PI * (turn / 2 ** 32 - quarters / 4);
    const [re, im, ...rest] = phases(Uint32Array.of(turn), quarters, 2, 8);
    expect(Math.hypot(re / 8 - Math.cos(angle), im / 8 - Math.sin(angle))).toBeLessThan(4e-15);
    expect(rest).toEqual([0, 0]);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
