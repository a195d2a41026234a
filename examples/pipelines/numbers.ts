import { pipeline } from "veilcast/server";

export const exposure = pipeline("exposure", (frame) => {
  const top = { x: 0, y: 0, width: frame.width, height: Math.ceil(frame.height / 2) };
  return [frame.mean(), frame.mean(top)];
});
