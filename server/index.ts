export { type EngineName, engineNames } from "./engines/index.ts";
export type { Image } from "./language/image.ts";
export { type Pipeline, pipeline } from "./language/pipeline.ts";
export { createServer, type ServerOptions } from "./service/server.ts";
