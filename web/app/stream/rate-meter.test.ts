import { expect, test } from "vitest";
import { RateMeter } from "./rate-meter.ts";

function run(meter, start, frames, gap) {
  for (let i = 0; i < frames; i++) meter.record(start + i * gap, start + (i + 1) * gap);
  return start + frames * gap;
}

test.each([30, 0.7, 0.05])("a steady %f frames a second reads true between frames", (rate) => {
  const meter = new RateMeter();
  const end = run(meter, 0, 400, 1000 / rate);
  expect(meter.perSecond(end + 900 / rate)).toBeCloseTo(rate);
});

test("two results that land together do not read as a burst", () => {
  const meter = new RateMeter();
  meter.record(0, 4000);
  meter.record(30, 4001);
  expect(meter.perSecond(4001)).toBeCloseTo(0.5);
});

test("an opening burst is forgotten", () => {
  const meter = new RateMeter();
  const end = run(meter, run(meter, 0, 10, 100), 8, 2000);
  expect(meter.perSecond(end)).toBeCloseTo(0.5);
});

test("a stall lowers the rate, and a reset clears it", () => {
  const meter = new RateMeter();
  const end = run(meter, 0, 10, 1000);
  expect(meter.perSecond(end + 11_000)).toBeCloseTo(0.5);
  meter.reset();
  expect(meter.perSecond(end)).toBeUndefined();
});
