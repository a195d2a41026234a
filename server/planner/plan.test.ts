import { describe, expect, test } from "vitest";
import { pipeline } from "../index.ts";
import { builtInPipelines } from "../language/built-in.ts";
import { loadScheme } from "../scheme.ts";
import { SPECIMENS } from "../testing/specimens.ts";
import { explain } from "./explain.ts";
import { plan } from "./plan.ts";

const schemes = { video: await loadScheme("video"), deep: await loadScheme("deep") };
const VGA = { width: 640, height: 480, channels: 1 };
const SMALL = { width: 64, height: 48, channels: 1 };

const explained = (subject, request = SMALL) =>
  explain(plan(schemes[subject.preset], subject, request));
const specimen = (name) =>
  explained(pipeline(name, SPECIMENS[name].define, SPECIMENS[name].options));

describe.each(builtInPipelines)("$name", (subject) => {
  test.each([1, 3])("fills nine slots in ten with a VGA frame of %i channel(s)", (channels) => {
    expect(explained(subject, { ...VGA, channels }).fill.used).toBeGreaterThanOrEqual(0.9);
  });

  test.each([
    [16, 16],
    [32, 32],
    [64, 48],
    // Sixteen frames of the larger size cost more as a halo than single frames waste.
    subject.name === "background" ? [80, 60] : [160, 120],
  ])("fills nine slots in ten with a file of %i×%i frames", (width, height) => {
    const { fill } = explained(subject, { width, height, channels: 1, batch: 4096 });
    expect(fill.used).toBeGreaterThanOrEqual(0.9);
  });
});

test("twelve products on video need bootstraps in mid-pipeline", () => {
  const { depth, errorBound, operations } = specimen("twelve products");
  expect(depth).toBe(12);
  expect(errorBound).toBeLessThan(1);
  expect(operations.midBootstraps).toBeGreaterThan(0);
});

test("deep has twelve free levels, and keeps sixteen bits through them", () => {
  const { depth, errorBound, operations } = specimen("twelve products of real values on deep");
  expect(depth).toBe(12);
  expect(operations.midBootstraps).toBe(0);
  // The results run from a third to one, and the inputs over three times that.
  expect(errorBound).toBeLessThan(2 ** -16);
});

describe("a refusal names the step, its line and the cause", () => {
  const power = (x, n) => (n > 1 ? power(x, n - 1).times(x) : x);
  test.each([
    ["over", /gives Infinity at 0/, (x) => x.plus(1).over(x)],
    ["map", /gives NaN at/, (x) => x.minus(9).map(Math.sqrt)],
    ["map", /can be off by .* past the limit of 1/, (x) => x.map((v) => (v > 99 ? 255 : 0))],
    [
      "map",
      /threw Error: no/,
      (x) =>
        x.map(() => {
          throw new Error("no");
        }),
    ],
    ["times", /magnifies the noise.*"deep"/, (x) => power(x.over(255), 14).times(255)],
    ["times", /gives results from 0 to 255000/, (x) => x.times(1000)],
    ["running", /grows/, (x) => x.running((state) => state.plus(x))],
    ["crop", /not whole pixels within 64×48/, (x) => x.crop({ x: 1, y: 0, width: 64, height: 1 })],
    ["plus", /joins images of 64×48 and 32×24/, (x) => x.plus(x.pool(2))],
    ["convolve", /all of one length/, (x) => x.convolve([[1, 2], [1]])],
    ["convolve", /needs an image, and got a number/, (x) => x.mean().convolve([[1]])],
    ["mix", /rows of 3 weights for 1 channel/, (x) => x.mix([[1, 1, 1]])],
    ["previous", /from 0 to 64/, (x) => x.previous(65)],
    ["times", /finite numbers/, (x) => x.times(Number.NaN)],
  ])("%s: %s", (step, cause, define) => {
    const attempt = () => explained(pipeline("faulty", define));
    expect(attempt).toThrow(expect.objectContaining({ code: "cannot-plan" }));
    expect(attempt).toThrow(new RegExp(`"faulty" cannot run: "${step}" at plan.test.ts:\\d+ `));
    expect(attempt).toThrow(cause);
  });

  test("of a nonlinear step on the live lane", () => {
    const squares = pipeline("squares", (x) => x.squared().over(255).plus(1));
    expect(() => explained(squares, { ...SMALL, lane: "live" })).toThrow(
      /"squared" at .* needs the boot lane/,
    );
  });

  test("of a definition that throws", () => {
    expect(() => explained(pipeline("typo", (x) => x.blur()))).toThrow(
      /definition at plan.test.ts:\d+ threw TypeError/,
    );
  });

  test("of a definition that returns something else", () => {
    expect(() => explained(pipeline("lost", () => 7))).toThrow("must return an image");
  });
});

test("what video cannot keep exact, deep can", () => {
  const steep = (x) => x.over(255).squared().squared().squared().squared().times(255);
  expect(() => explained(pipeline("steep", steep))).toThrow("can be off by");
  expect(explained(pipeline("steep", steep, { preset: "deep" })).errorBound).toBeLessThan(1);
});
