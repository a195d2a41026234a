import { pipeline } from "veilcast/server";

const SLOPE = [
  [-1, -1, 0],
  [-1, 0, 1],
  [0, 1, 1],
];

export const emboss = pipeline("emboss", (frame) => frame.convolve(SLOPE).over(2).plus(128), {
  description: "The picture as a relief",
});
