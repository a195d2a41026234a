import { Image } from "./image.ts";
import { type Signal, signalOf } from "./signal.ts";

export interface Pipeline {
  readonly name: string;
  readonly description: string;
  /** @internal */
  readonly result: Signal;
}

/** Defines a pipeline. It runs on each channel, and its result is rounded and clamped to 0..255. */
export function pipeline(
  name: string,
  define: (frame: Image) => Image,
  { description = "" }: { description?: string } = {},
): Pipeline {
  const result = define(new Image(signalOf({ kind: "input" })));
  if (!(result instanceof Image))
    throw new TypeError(`The pipeline "${name}" must return an image.`);
  return { name, description, result: result.signal };
}
