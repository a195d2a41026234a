import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { picture } from "../bench/pictures.ts";
import { connect, listPipelines } from "../web/sdk/index.ts";
import { PlaintextEngine } from "./engines/plaintext/engine.ts";
import { builtInPipelines } from "./language/built-in.ts";
import { connectForTest, startServer } from "./testing/harness.ts";
import { secrets, useKnownKey } from "./testing/known-key.ts";
import { expectPromiseKept, patchwork } from "./testing/promises.ts";

const NONLINEAR = ["edges", "motion", "heatmap"];
// Those of several inputs are tested with their cameras.
const names = builtInPipelines.filter(({ inputs }) => inputs === 1).map(({ name }) => name);
const lanesOf = (name) => (NONLINEAR.includes(name) ? ["boot"] : ["boot", "live"]);

useKnownKey();
const { app, url } = await startServer();
const veil = await connect(url, { pipeline: "identity", width: 1, height: 1 });
afterAll(async () => {
  await veil.close();
  await app.close();
});

describe.each(names.flatMap((name) => lanesOf(name).map((lane) => [name, lane])))(
  "%s on the %s lane",
  (name, lane) => {
    test("keeps its promise on every kind of picture", async () => {
      const kinds = ["scene", "black", "white", "checkerboard", "speckle"];
      await expectPromiseKept(
        veil,
        name,
        kinds.map((kind) => picture(kind, 252, 124)),
        { lane },
      );
      expect(veil.info.ciphertexts).toBe(1);
    });

    test("keeps it at any size, in grey and in colour", async () => {
      const side = fc.integer({ min: 1, max: 200 });
      const examples = [
        [1, 1, 3],
        [1, 8192, 1],
        [8192, 1, 1],
        [331, 211, 1],
        [131, 97, 4],
      ];
      const check = (width, height, channels) =>
        expectPromiseKept(
          veil,
          name,
          [patchwork(width, height, channels), picture("noise", width, height, channels)],
          { lane },
        );
      await fc.assert(fc.asyncProperty(side, side, fc.constantFrom(1, 3), check), {
        seed: name.length,
        numRuns: 6,
        examples,
      });
    });

    test("keeps it when small frames share ciphertexts", async () => {
      const frames = Array.from({ length: 45 }, (_, time) => picture("noise", 37, 29, 1, time));
      await expectPromiseKept(veil, name, frames, { lane, batch: 20 });
      expect(veil.info.batch).toBeGreaterThan(8);
    });
  },
);

test.each(names)("%s runs on the live lane unless it multiplies", async (name) => {
  await veil.configure({ pipeline: name, width: 640, height: 480, channels: 3 });
  expect(veil.info.lane).toBe(lanesOf(name).at(-1));
});

test("the mask's own program gives what its definition does", async () => {
  const server = await startServer({
    engine: (scheme) => new PlaintextEngine(scheme, secrets.sparse),
  });
  const exact = await connectForTest(server.url);
  await expectPromiseKept(exact, "identity", [picture("noise", 256, 128)]);
  await exact.close();
  await server.app.close();
});

test("the server lists what it offers", async () => {
  const listed = await listPipelines(url);
  expect(listed.map(({ name }) => name)).toEqual([...names, "mosaic", "conference"]);
  expect(listed[0]).toMatchObject({
    description: expect.stringContaining("exactly"),
    inputs: 1,
    preset: "video",
  });
});
