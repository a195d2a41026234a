import { expect, test } from "vitest";
import { readStart } from "./settings.ts";

test("the page starts on the sample clip, with edges in one grey ciphertext", () => {
  expect(readStart("")).toStrictEqual({
    source: "sample",
    job: { pipeline: "edges", width: 252, height: 124, channels: 1 },
    complaints: [],
  });
});

test("the address sets the source, pipeline and lane", () => {
  expect(readStart("?source=camera&pipeline=blur&lane=boot")).toMatchObject({
    source: "camera",
    job: { pipeline: "blur", lane: "boot" },
  });
});

test("unknown values fall back, and say so", () => {
  const { source, job, complaints } = readStart("?source=screen&lane=fast");
  expect([source, job.lane]).toEqual(["sample", undefined]);
  expect(complaints).toEqual(["The source must be sample or camera.", "The lane must be boot."]);
});
