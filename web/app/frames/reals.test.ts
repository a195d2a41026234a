import { expect, test } from "vitest";
import { stretch } from "./reals.ts";

test("the least value is black and the greatest white, whatever their range", () => {
  expect(stretch(Float64Array.of(0.25, -0.5, 0.5, -0.25))).toEqual({
    data: Uint8Array.of(191, 0, 255, 64),
    low: -0.5,
    high: 0.5,
  });
});

test("a flat picture is black", () => {
  expect([...stretch(Float64Array.of(700.1, 700.1)).data]).toEqual([0, 0]);
});
