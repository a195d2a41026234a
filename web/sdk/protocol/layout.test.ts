import fc from "fast-check";
import { expect, test } from "vitest";
import { picture } from "../../../bench/pictures.ts";
import { applyPlain } from "../../../bench/plain-filters.ts";
import { Layout } from "./layout.ts";

const SLOTS = 256;
const side = fc.integer({ min: 1, max: 40 });
const shapes = fc.record({ width: side, height: side, channels: fc.integer({ min: 1, max: 4 }) });
const tilings = fc.record({
  stride: side,
  left: fc.nat(3),
  top: fc.nat(2),
  right: fc.nat(3),
  bottom: fc.nat(2),
});

test("every neighbour of every pixel lies where a rotation finds it", () => {
  fc.assert(
    fc.property(shapes, tilings, fc.nat(), fc.nat(), (shape, tiling, a, b) => {
      const layout = Layout.of(shape, tiling, SLOTS);
      fc.pre(layout !== undefined);
      const { stride, left, top, right, bottom } = tiling;
      const [dx, dy] = [a % (left + right + 1), b % (top + bottom + 1)];
      const frame = picture("noise", shape.width, shape.height, shape.channels);
      const out = new Uint8Array(frame.data.length);
      for (let tile = 0; tile < layout.tiles; tile++) {
        const samples = layout.gather(frame.data, tile);
        expect(samples.length).toBeLessThanOrEqual(2 * SLOTS);
        const rotated = new Uint8Array(layout.results(tile)).map(
          (_, at) => samples[(at & SLOTS) + ((at + dy * stride + dx) % SLOTS)],
        );
        layout.scatter(rotated, tile, out);
      }
      expect([...out]).toEqual([...applyPlain((p) => p(dx - left, dy - top), frame)]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("no tiling puts two pixels in one sample", () => {
  fc.assert(
    fc.property(shapes, tilings, (shape, tiling) => {
      const layout = Layout.of(shape, tiling, SLOTS);
      fc.pre(layout !== undefined);
      // Any sum or mixture of pixels would show as another value.
      const data = new Uint8Array(shape.width * shape.height * shape.channels).fill(101);
      for (let tile = 0; tile < layout.tiles; tile++)
        expect(new Set(layout.gather(data, tile))).toEqual(new Set([101]));
    }),
    { seed: 2 },
  );
});
