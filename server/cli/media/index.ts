export { outputFormats, STANDARD_STREAM } from "./formats.ts";
export { openSink, type Sink } from "./sink.ts";
export { openSource } from "./source.ts";
export { DEFAULT_FRAME_RATE } from "./timing.ts";
export type { Clip, Picture, Source } from "./types.ts";
