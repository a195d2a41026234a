import fc from "fast-check";
import { picture } from "../../bench/pictures.ts";

const tenths = (least, most) => fc.integer({ min: 10 * least, max: 10 * most }).map((n) => n / 10);
const weights = (length) =>
  fc
    .array(
      fc.oneof(
        fc.integer({ min: -2, max: 4 }),
        fc.integer({ min: -300, max: 997 }).map((n) => n / 331),
      ),
      { minLength: length, maxLength: length },
    )
    .map((row) =>
      row.map(
        (weight) =>
          weight /
          Math.max(
            1,
            row.reduce((sum, w) => sum + Math.abs(w), 0),
          ),
      ),
    );
const kernels = fc
  .tuple(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 3 }))
  .chain(([width, height]) =>
    weights(width * height).map((all) =>
      Array.from({ length: height }, (_, y) => all.slice(y * width, (y + 1) * width)),
    ),
  );
const share = fc.integer({ min: 0, max: 99 }).map((n) => n / 100);
const CURVES = [
  (v) => 255 / (1 + Math.exp((128 - v) / 70)),
  (v) => 128 + 100 * Math.sin(v / 90),
  (v) => 200 * Math.exp(-((v / 200) ** 2)),
  (v) => 60 * Math.log(1 + (v + 300) / 100),
];

function regionOf({ width, height }, [a, b, c, d]) {
  const [x, y] = [Math.floor(a * width), Math.floor(b * height)];
  return { x, y, width: 1 + Math.floor(c * (width - x)), height: 1 + Math.floor(d * (height - y)) };
}

/**
 * Steps that keep values near 0..255. Each has a choice of arguments, and makes a new image from
 * the last and from an earlier one of the same shape.
 */
const LINEAR = {
  scale: [fc.tuple(tenths(-1, 1), tenths(0, 120)), (x, [gain, shift]) => x.times(gain).plus(shift)],
  blend: [share, (x, part, other) => x.times(part).plus(other.times(1 - part))],
  differ: [share, (x, part, other) => x.minus(other).times(part).plus(128)],
  convolve: [kernels, (x, kernel) => x.convolve(kernel)],
  crop: [fc.tuple(share, share, share, share), (x, shares) => x.crop(regionOf(x, shares))],
  pool: [
    fc.tuple(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 3 })),
    (x, [size, stride]) => x.pool(size, stride),
  ],
  previous: [fc.integer({ min: 1, max: 2 }), (x, age) => x.previous(age)],
  mix: [
    fc.array(weights(3), { minLength: 1, maxLength: 3 }),
    (x, rows) => x.mix(rows.map((row) => row.slice(0, x.channels))),
  ],
};
const OTHERS = {
  square: [tenths(0, 128), (x, centre) => x.minus(centre).squared().over(400)],
  multiply: [fc.constant(0), (x, _, other) => x.times(other).over(400)],
  map: [fc.nat(CURVES.length - 1), (x, curve) => x.map(CURVES[curve])],
  level: [
    fc.tuple(share, share, share, share),
    (x, shares) => x.plus(x.mean(regionOf(x, shares))).over(2),
  ],
  fade: [
    tenths(0, 0.8),
    (x, kept, other) => other.running((state) => state.times(kept).plus(x.times(1 - kept))),
  ],
  relu: [tenths(0, 128), (x, floor) => x.minus(floor).relu()],
  max: [fc.constant(0), (x, _, other) => x.max(other)],
};
const STEPS = { ...LINEAR, ...OTHERS };

/** A pipeline as plain data, with the frames to run it on. */
export function randomCases({ linear = false, side = 40, steps = 6 } = {}) {
  const names = Object.keys(linear ? LINEAR : STEPS);
  const step = fc.oneof(
    ...names.map((name) => fc.tuple(fc.constant(name), STEPS[name][0], fc.nat(9))),
  );
  return fc.record({
    steps: fc.array(step, { minLength: 1, maxLength: steps, size: "max" }),
    inputs: fc.constantFrom(1, 1, 1, 2),
    numbers: linear ? fc.constant(false) : fc.nat(7).map((n) => n === 0),
    width: fc.integer({ min: 1, max: side }),
    height: fc.integer({ min: 1, max: side }),
    channels: fc.constantFrom(1, 1, 3),
    batch: fc.constantFrom(1, 2),
  });
}

export function definitionOf({ steps, numbers }) {
  return (...frames) => {
    let [alike, last] = [[...frames], frames[0]];
    for (const [name, args, pick] of steps) {
      const next = STEPS[name][1](last, args, alike[pick % alike.length]);
      const reshaped = ["crop", "pool"].includes(name) || next.channels !== last.channels;
      [alike, last] = [reshaped ? [next] : [...alike, next], next];
    }
    return numbers ? [last.mean(), alike[0].sum()] : last;
  };
}

export function framesOf({ inputs, width, height, channels }, count = 3) {
  const kinds = ["noise", "speckle", "scene"];
  return Array.from({ length: count }, (_, time) =>
    Array.from({ length: inputs }, (_, input) =>
      picture(kinds[(time + input) % 3], width, height, channels, 7 * time + input),
    ),
  );
}
