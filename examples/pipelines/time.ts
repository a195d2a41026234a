import { pipeline } from "veilcast/server";

export const change = pipeline("change", (frame) =>
  frame.minus(frame.previous()).over(2).plus(128),
);

export const trails = pipeline("trails", (frame) =>
  frame.running((trail) => trail.times(0.75).plus(frame.times(0.25))),
);
