export { type ErrorCode, VeilcastError } from "./errors.ts";
export { findGpu } from "./gpu/device.ts";
export { listEngines, listPipelines } from "./listings.ts";
export type * from "./types.ts";
export { connect } from "./veil.ts";
