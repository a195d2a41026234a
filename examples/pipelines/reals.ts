import { pipeline } from "veilcast/server";

export const smooth = pipeline("smooth", (row) => row.convolve([[0.25, 0.5, 0.25]]), {
  range: [-1, 1],
  tolerance: 0.001,
});

export const squash = pipeline("squash", (row) => row.times(2).map(Math.tanh), {
  range: [-1, 1],
  tolerance: 0.0001,
  preset: "deep",
});
