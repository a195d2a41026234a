import { pipeline } from "veilcast/server";

export const contrast = pipeline("contrast", (frame) =>
  frame.map((level) => 255 / (1 + Math.exp((128 - level) / 32))),
);

export const sepia = pipeline("sepia", (frame) =>
  frame.mix([
    [0.39, 0.77, 0.19],
    [0.35, 0.69, 0.17],
    [0.27, 0.53, 0.13],
  ]),
);
