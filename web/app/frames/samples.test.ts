import { expect, test } from "vitest";
import { frameFromBytes, rgbaFromFrame, samplesFromRgba } from "./samples.ts";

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

test("a picture of bytes shows all of them and invents none", () => {
  const bytes = Uint8Array.of(9, 8, 7, 6, 5, 4, 3);
  const rgba = rgbaFromFrame(frameFromBytes(bytes, 2));
  const opaque = rgba.filter((_, at) => at % 4 === 0 && rgba[at + 3] === 255);
  expect([...opaque]).toEqual([...bytes]);
});
