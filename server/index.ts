// Node's own types lack WebAssembly's, which the scheme's use.
/// <reference lib="dom" preserve="true" />
export { type EngineName, engineNames } from "./engines/offered.ts";
export type { Image, Operand, Region } from "./language/image.ts";
export {
  type Definition,
  type Pipeline,
  type PipelineOptions,
  pipeline,
} from "./language/pipeline.ts";
export type { Limits } from "./service/limits.ts";
export { createServer, type ServerOptions } from "./service/server.ts";
