import type { Image } from "./image.ts";
import { type Definition, type Pipeline, type PipelineOptions, pipeline } from "./pipeline.ts";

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

/** BT.601. A fourth channel is alpha, which has no brightness. */
const LUMA = [0.299, 0.587, 0.114, 0];

function motion(frame: Image): Image {
  return frame.minus(frame.previous()).squared().over(64);
}

function gray(frame: Image): Image {
  return frame.channels < 3 ? frame.channel(0) : frame.mix([LUMA.slice(0, frame.channels)]);
}

function background(frame: Image): Image {
  const recent = Array.from({ length: 16 }, (_, age) => frame.previous(age));
  return recent.reduce((sum, earlier) => sum.plus(earlier)).over(16);
}

function edges(frame: Image): Image {
  return frame.convolve(SOBEL_X).squared().plus(frame.convolve(SOBEL_Y).squared()).over(1024);
}

type BuiltIn = [Definition, description: string, options?: PipelineOptions];

export const builtInDefinitions: Record<string, BuiltIn> = {
  identity: [(frame) => frame, "The frame as it was, exactly"],
  invert: [(frame) => frame.times(-1).plus(255), "The negative"],
  blur: [(frame) => frame.convolve(BINOMIAL).over(16), "A 3×3 binomial blur"],
  sharpen: [
    (frame) => frame.times(5).minus(frame.convolve(CROSS)),
    "Five times each pixel, less its four neighbours",
  ],
  edges: [edges, "The squared Sobel gradient"],
  motion: [motion, "The squared change since the last frame"],
  gray: [gray, "The brightness of a colour frame"],
  background: [background, "The mean of the last 16 frames"],
  heatmap: [(frame) => motion(frame).pool(16), "The mean motion in each square of 16×16 pixels"],
  mosaic: [
    (first, second, third, fourth) => [
      [first, second],
      [third, fourth],
    ],
    "Four cameras, two by two",
  ],
  conference: [
    (...voices) => voices.reduce((sum, voice) => sum.plus(voice)),
    "The exact sum of eight voices, a byte at a time",
    { inputs: 8, range: [-128, 128], tolerance: 0.499 },
  ],
};

export const builtInPipelines: readonly Pipeline[] = Object.entries(builtInDefinitions).map(
  ([name, [define, description, options]]) => pipeline(name, define, { ...options, description }),
);
