import { expect, test } from "vitest";
import { rgbaFromFrame, samplesFromRgba } from "./samples.ts";

const primaries = Uint8ClampedArray.of(255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255);

test("grey is the rounded Rec. 601 luma", () => {
  expect([...samplesFromRgba(primaries, 1)]).toEqual([76, 150, 29]);
});

test("colour survives the trip to samples and back", () => {
  const data = samplesFromRgba(primaries, 3);
  expect(rgbaFromFrame({ width: 3, height: 1, channels: 3, data })).toEqual(primaries);
});

test("every grey level survives the trip to RGBA and back", () => {
  const data = Uint8Array.from({ length: 256 }, (_, level) => level);
  const rgba = rgbaFromFrame({ width: 16, height: 16, channels: 1, data });
  expect(samplesFromRgba(rgba, 1)).toEqual(data);
});

test("white shows through where alpha has no channel of its own", () => {
  const rgba = Uint8ClampedArray.of(0, 0, 0, 0, 0, 100, 200, 51);
  expect([...samplesFromRgba(rgba, 3)]).toEqual([255, 255, 255, 204, 224, 244]);
  expect([...samplesFromRgba(rgba, 1)]).toEqual([255, 220]);
  expect([...samplesFromRgba(rgba.subarray(0, 4), 2)]).toEqual([0, 0]);
  expect([...samplesFromRgba(rgba, 4)]).toEqual([...rgba]);
});
