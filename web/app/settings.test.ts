import { expect, test } from "vitest";
import { jobFor, readStart } from "./settings.ts";

test("the page starts on the sample clip, and leaves the lane to the server", () => {
  const { source, settings, complaints } = readStart("");
  expect([source, complaints]).toEqual(["sample", []]);
  expect(jobFor(settings, "live")).toEqual({
    pipeline: "invert",
    width: 252,
    height: 124,
    channels: 3,
  });
  expect(jobFor(settings, "boot")).toEqual({
    pipeline: "invert",
    width: 252,
    height: 124,
    channels: 1,
  });
});

test("the address sets the source, pipeline, lane and backend", () => {
  expect(readStart("?source=camera&pipeline=blur&lane=boot&backend=wasm")).toMatchObject({
    source: "camera",
    settings: { pipeline: "blur", lane: "boot", backend: "wasm" },
  });
});

test("unknown values fall back, and say so", () => {
  const { source, settings, complaints } = readStart("?source=screen&lane=fast");
  expect([source, settings.lane]).toEqual(["sample", undefined]);
  expect(complaints).toEqual([
    "The source must be sample or camera.",
    "The lane must be live or boot.",
  ]);
});
