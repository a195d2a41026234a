import { picture } from "../../bench/pictures.ts";
import { pipeline } from "../index.ts";

/** Horner's rule, in which each product waits for the last. */
const twelveProducts = (x) =>
  Array.from({ length: 12 }).reduce((y) => y.times(x).plus(1).over(2), x);

const frames = (count, width, height, channels = 1) =>
  Array.from({ length: count }, (_, time) =>
    picture(["noise", "speckle", "scene"][time % 3], width, height, channels, time),
  );

/** Sixteen random bits in each sample, from -1 to 1. */
function reals(width, height) {
  const [high, low] = frames(4, width, height).filter((_, time) => time % 3 === 0);
  const data = Float64Array.from(
    high.data,
    (byte, at) => (256 * byte + low.data[at]) / 32767.5 - 1,
  );
  return { width, height, channels: 1, data: Object.assign(data, [-1, 1, 0]) };
}

/** Pipelines that each take a way of their own through the planner, with frames for them. */
export const SPECIMENS = {
  "twelve products": {
    define: (frame) => twelveProducts(frame.over(255)).times(255),
    inputs: frames(1, 256, 128),
  },
  "a smooth function of a filter": {
    define: (frame) =>
      frame.convolve([[0.25, 0.5, 0.25]]).map((v) => 255 / (1 + Math.exp((128 - v) / 30))),
    inputs: frames(1, 250, 128),
  },
  "two inputs": {
    define: (a, b) => a.times(b).over(255),
    inputs: [frames(2, 128, 128)],
  },
  "running state": {
    define: (frame) => frame.running((state) => state.times(0.75).plus(frame.over(4))),
    inputs: frames(2, 64, 48),
  },
  numbers: {
    define: (frame) => [frame.mean(), frame.squared().sum({ x: 3, y: 5, width: 200, height: 150 })],
    inputs: frames(1, 256, 200),
  },
  "a client-aided step": {
    define: (frame) =>
      frame
        .convolve([[1, 0, -1]])
        .relu()
        .squared()
        .over(255),
    inputs: frames(1, 250, 128),
  },
  "real values": {
    define: (x) => x.squared().minus(x.over(2)),
    options: { range: [-1, 1] },
    inputs: [reals(256, 128)],
  },
  "twelve products of real values on deep": {
    define: twelveProducts,
    options: { range: [-1, 1], preset: "deep" },
    inputs: [reals(256, 256)],
  },
};

export const specimenPipelines = Object.entries(SPECIMENS).map(([name, { define, options }]) =>
  pipeline(name, define, options),
);
