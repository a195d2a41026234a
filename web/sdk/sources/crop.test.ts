import { expect, test } from "vitest";
import { centreCrop } from "./crop.ts";

test("a source of the same proportions is kept whole", () => {
  const crop = centreCrop({ width: 444, height: 284 }, { width: 222, height: 142 });
  expect(crop).toEqual({ x: 0, y: 0, width: 444, height: 284 });
});

test("a wide source loses its sides, a tall one its top and bottom", () => {
  const target = { width: 20, height: 10 };
  expect(centreCrop({ width: 500, height: 100 }, target)).toEqual({
    x: 150,
    y: 0,
    width: 200,
    height: 100,
  });
  expect(centreCrop({ width: 100, height: 500 }, target)).toEqual({
    x: 0,
    y: 225,
    width: 100,
    height: 50,
  });
});

test.each([
  [1, 1],
  [1920, 1080],
  [1080, 1920],
  [4001, 3],
])("%i × %i is not distorted", (width, height) => {
  const crop = centreCrop({ width, height }, { width: 222, height: 142 });
  expect(crop.width / crop.height).toBeCloseTo(222 / 142, 9);
  expect(Math.min(crop.x, crop.y)).toBe(0);
});
