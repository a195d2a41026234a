// Browser pictures in, and frames out. Nothing here touches the DOM until it is called.
export { draw, toMediaStream } from "./draw.ts";
export { isLive, isPicture, type Live, type Picture } from "./kinds.ts";
export { framesOf } from "./live.ts";
export { frameOf } from "./picture.ts";
export { isCopyOfResult } from "./results.ts";
