import fc from "fast-check";
import { expect, test } from "vitest";
import { picture } from "../../../bench/pictures.ts";
import { Layout } from "./layout.ts";

const DEGREE = 512;
const upTo = (most) => fc.integer({ min: 1, max: most });
const position = fc.integer({ min: -4, max: 9 });
const cases = fc.record({
  shape: fc.record({ width: upTo(40), height: upTo(40), channels: upTo(4) }),
  frames: upTo(3),
  lane: fc.constantFrom("boot", "live"),
  stacked: fc.boolean(),
  tiling: fc.record({
    area: fc.record({ x: position, y: position, width: upTo(30), height: upTo(12), step: upTo(3) }),
    window: fc.record({ width: upTo(6), height: upTo(5), history: fc.constantFrom(0, 0, 1, 2) }),
    stride: upTo(40),
  }),
});
const within = (value, length) => Math.min(length - 1, Math.max(0, value));

test("every sample of every window lies where a rotation finds it, and each result once", () => {
  fc.assert(
    fc.property(cases, fc.nat(), fc.nat(), fc.nat(), ({ shape, frames, ...packing }, a, b, c) => {
      const layout = Layout.of(packing, shape, frames, DEGREE);
      fc.pre(layout !== undefined);
      const [{ area, window, stride }, { width, height, channels }] = [packing.tiling, shape];
      const [dx, dy, later] = [a % window.width, b % window.height, c % (window.history + 1)];
      const offset = later * layout.period + dy * stride + dx;
      const inputs = Array.from(
        { length: window.history + frames },
        (_, time) => picture("noise", width, height, channels, time).data,
      );
      const [first, layers] = packing.stacked ? [0, channels] : [channels - 1, 1];
      const outs = Array.from(
        { length: frames },
        () => new Uint8Array(area.width * area.height * layers),
      );
      let picked = 0;
      for (let tile = 0; tile < layout.tiles; tile++) {
        const samples = layout.gather(inputs, first, tile, new Uint8Array(layout.samples(tile)));
        expect(samples.length).toBeLessThanOrEqual(DEGREE);
        const rotated = new Uint8Array(layout.results(tile)).map((_, at) =>
          (at % layout.slots) + offset < layout.slots ? samples[at + offset] : 0,
        );
        layout.scatter(rotated, tile, area, outs, {
          start: 0,
          width: area.width,
          channels: layers,
        });
        for (const { count } of layout.picks(tile, area)) picked += count;
      }
      const wanted = outs.map((out, time) =>
        out.map((_, at) => {
          const cell = Math.floor(at / layers);
          const x = within(area.x + (cell % area.width) * area.step + dx, width);
          const y = within(area.y + Math.floor(cell / area.width) * area.step + dy, height);
          return inputs[time + later][(y * width + x) * channels + first + (at % layers)];
        }),
      );
      expect(Buffer.compare(Buffer.concat(outs), Buffer.concat(wanted))).toBe(0);
      expect(picked).toBe(frames * outs[0].length);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("no tiling puts two pixels in one sample", () => {
  fc.assert(
    fc.property(cases, ({ shape, frames, ...packing }) => {
      const layout = Layout.of(packing, shape, frames, DEGREE);
      fc.pre(layout !== undefined);
      // Any sum or mixture of pixels would show as another value.
      const inputs = Array(frames + 2).fill(
        new Uint8Array(shape.width * shape.height * shape.channels).fill(101),
      );
      for (let tile = 0; tile < layout.tiles; tile++)
        expect(
          new Set(layout.gather(inputs, 0, tile, new Uint8Array(layout.samples(tile)))),
        ).toEqual(new Set([101]));
    }),
    { seed: 2 },
  );
});
