export { EvaluationKeys, PublicKey, SecretKey } from "./core.ts";
export { type ErrorCode, VeilcastError } from "./errors.ts";
export { findGpu } from "./gpu/find.ts";
export { listEngines, listPipelines } from "./listings.ts";
export {
  draw,
  frameOf,
  framesOf,
  type Live,
  type Picture,
  toMediaStream,
} from "./sources/index.ts";
export { type Camera, type PublishOptions, publish } from "./streams/camera.ts";
export { type Conference, type ConferenceOptions, joinConference } from "./streams/conference.ts";
export { readLink, type StreamLink } from "./streams/link.ts";
export { type Viewer, type WatchOptions, watch } from "./streams/viewer.ts";
export type * from "./types.ts";
export { connect } from "./veil.ts";
