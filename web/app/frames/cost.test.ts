import { expect, test } from "vitest";
import { timesOf } from "./cost.ts";

const laidOut = (cost) => timesOf(cost).map(({ amount, start, share }) => [amount, start, share]);
const work = { encryptMs: 1, finishMs: 2, decryptMs: 1 };

test("the steps follow one another, and waiting is what is left of the trip", () => {
  expect(laidOut({ ...work, latencyMs: 8 })).toEqual([
    [1, 0, 0.125],
    [4, 0.125, 0.5],
    [2, 0.625, 0.25],
    [1, 0.875, 0.125],
  ]);
});

test("work done on several cores at once stays inside the chart", () => {
  expect(laidOut({ ...work, latencyMs: 3 })).toEqual([
    [1, 0, 0.25],
    [0, 0.25, 0],
    [2, 0.25, 0.5],
    [1, 0.75, 0.25],
  ]);
});
