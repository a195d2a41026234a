import { type Pipeline, pipeline } from "./pipeline.ts";

const BINOMIAL = [
  [1, 2, 1],
  [2, 4, 2],
  [1, 2, 1],
];
const CROSS = [
  [0, 1, 0],
  [1, 0, 1],
  [0, 1, 0],
];
const SOBEL_X = [
  [-1, 0, 1],
  [-2, 0, 2],
  [-1, 0, 1],
];
const SOBEL_Y = [
  [-1, -2, -1],
  [0, 0, 0],
  [1, 2, 1],
];

export const builtInPipelines: readonly Pipeline[] = [
  pipeline("identity", (frame) => frame, { description: "The frame as it was, exactly" }),
  pipeline("invert", (frame) => frame.times(-1).plus(255), { description: "The negative" }),
  pipeline("blur", (frame) => frame.convolve(BINOMIAL).over(16), {
    description: "A 3×3 binomial blur",
  }),
  pipeline("sharpen", (frame) => frame.times(5).minus(frame.convolve(CROSS)), {
    description: "Five times each pixel, less its four neighbours",
  }),
  pipeline(
    "edges",
    (frame) => frame.convolve(SOBEL_X).squared().plus(frame.convolve(SOBEL_Y).squared()).over(1024),
    {
      description: "The squared Sobel gradient",
    },
  ),
];
