import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { picture } from "../bench/pictures.ts";
import { applyPlain, plainFilters, worstError } from "../bench/plain-filters.ts";
import { connect, listPipelines } from "../web/sdk/index.ts";
import { pipeline } from "./index.ts";
import { startServer } from "./testing/harness.ts";
import { useKnownKey } from "./testing/known-key.ts";
import { expectPromiseKept, patchwork } from "./testing/promises.ts";

const custom = {
  lopsided: [
    (x) =>
      x
        .convolve([
          [0.31, 0, 0, -0.2],
          [0, 0.77, 0, 0],
        ])
        .plus(9.5),
    (p) => 0.31 * p(-2, -1) - 0.2 * p(1, -1) + 0.77 * p(-1, 0) + 9.5,
  ],
  mixed: [
    (x) =>
      x
        .times(x.convolve([[0, 0, 1]]))
        .over(400)
        .minus(x.times(0.3)),
    (p) => (p(0, 0) * p(1, 0)) / 400 - 0.3 * p(0, 0),
  ],
  fourth: [(x) => x.over(255).squared().squared().times(255), (p) => 255 * (p(0, 0) / 255) ** 4],
  flat: [(x) => x.minus(x).plus(77), () => 77],
};
const refused = {
  "magnifies noise": (x) =>
    x
      .minus(x.convolve([[0, 0, 1]]))
      .times(100)
      .plus(25_500)
      .over(2),
  "has results from": (x) => x.squared(),
  "multiplies too deeply": (x) => [1, 2, 3, 4, 5, 6, 7, 8].reduce((y) => y.times(x).over(255), x),
  "has a window too large": (x) =>
    x.convolve(
      Array(301)
        .fill([...Array(100).fill(0), 1, 1])
        .map((row, y) => (y % 300 ? row.map(() => 0) : row.with(0, 1))),
    ),
};

useKnownKey();
const { app, url } = await startServer({
  pipelines: [
    ...Object.entries(custom).map(([name, [define]]) => pipeline(name, define)),
    ...Object.entries(refused).map(([name, define]) => pipeline(name, define)),
  ],
});
const veil = await connect(url, { pipeline: "identity", width: 1, height: 1, lane: "boot" });
afterAll(async () => {
  await veil.close();
  await app.close();
});

describe.each(Object.keys(plainFilters))("%s on the plaintext engine", (name) => {
  test("keeps its promise on every kind of picture", async () => {
    const kinds = ["scene", "black", "white", "checkerboard", "speckle"];
    await expectPromiseKept(
      veil,
      name,
      kinds.map((kind) => picture(kind, 252, 124)),
    );
    expect(veil.info.ciphertexts).toBe(1);
  });

  test("keeps it at any size, in grey and in colour", async () => {
    const side = fc.integer({ min: 1, max: 240 });
    const examples = [
      [1, 1],
      [1, 8192],
      [8192, 1],
      [331, 211],
    ];
    const check = (width, height) =>
      expectPromiseKept(veil, name, [patchwork(width, height, 1), patchwork(width, height, 3)]);
    await fc.assert(fc.asyncProperty(side, side, check), {
      seed: name.length,
      numRuns: 6,
      examples,
    });
  });
});

test.each(Object.keys(custom))(
  "the operator's pipeline %s matches plain arithmetic",
  async (name) => {
    const frame = patchwork(301, 117, 1);
    await veil.configure({ pipeline: name, ...frame, lane: "boot" });
    expect(
      worstError((await veil.process(frame)).data, applyPlain(custom[name][1], frame)),
    ).toBeLessThanOrEqual(1);
  },
);

test.each(Object.keys(refused))(
  "a pipeline that %s is refused, and the last job stands",
  async (name) => {
    await veil.configure({ pipeline: "invert", width: 1, height: 1 });
    await expect(
      veil.configure({ pipeline: name, width: 9, height: 9, lane: "boot" }),
    ).rejects.toMatchObject({
      code: "cannot-plan",
      message: expect.stringContaining(`"${name}" ${name}`),
    });
    expect([...(await veil.process(picture("black", 1, 1))).data]).toEqual([255]);
  },
);

test("the server lists what it offers", async () => {
  const listed = await listPipelines(url);
  expect(listed.map(({ name }) => name)).toEqual(
    [plainFilters, custom, refused].flatMap(Object.keys),
  );
  expect(listed[0].description).toContain("exactly");
});
