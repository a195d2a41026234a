import { pipeline } from "veilcast/server";

export const highlights = pipeline("highlights", (frame) => frame.minus(128).relu().times(2));
