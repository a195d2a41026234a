import * as v from "valibot";
import { controlEnvelope, type MessageKind, messageKind } from "#wasm";
import { ERROR_CODES, parsing } from "../errors.ts";
import { MAX_SIDE, MAX_WINDOW } from "./limits.ts";

const integer = (least: number, most: number) =>
  v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
/** The other end's words may reach a terminal or a log, so they lose their control characters. */
export const Text = v.pipe(
  v.string(),
  v.transform((text) => text.slice(0, 2000).replace(/\p{Cc}/gu, " ")),
);
const Name = v.pipe(Text, v.maxLength(100));
const Count = integer(0, Number.MAX_SAFE_INTEGER);
const Turn = integer(0, 2 ** 32 - 1);
const Halo = integer(0, MAX_SIDE);
const Failure = { code: v.picklist(ERROR_CODES), message: Text };

/** All that a server tells a client about how to encrypt. Unknown fields, such as primes, fail. */
const Manifest = v.strictObject({
  preset: Name,
  lane: v.literal("boot"),
  tiling: v.strictObject({
    stride: integer(1, 2 * MAX_SIDE),
    left: Halo,
    top: Halo,
    right: Halo,
    bottom: Halo,
  }),
  // The core has the last word on bit widths.
  up: v.strictObject({ bits: integer(1, 64), table: v.pipe(v.array(Turn), v.length(256)) }),
  down: v.strictObject({
    origin: Turn,
    span: integer(1, 2 ** 16 - 1),
    low: integer(-(2 ** 15), 2 ** 15 - 1),
  }),
});
export type Manifest = v.InferOutput<typeof Manifest>;

export const ClientControl = v.variant("type", [
  v.object({ type: v.literal("hello"), seed: v.pipe(v.array(integer(0, 255)), v.length(32)) }),
  v.object({
    type: v.literal("job"),
    pipeline: Name,
    width: v.number(),
    height: v.number(),
    channels: v.number(),
    lane: v.optional(Name),
  }),
]);
export type ClientControl = v.InferOutput<typeof ClientControl>;

export const ServerControl = v.variant("type", [
  v.object({
    type: v.literal("accepted"),
    manifest: Manifest,
    engine: Name,
    window: integer(1, MAX_WINDOW),
  }),
  v.object({ type: v.literal("refused"), ...Failure }),
  v.object({ type: v.literal("alive") }),
  v.object({ type: v.literal("keys"), pieces: Count }),
  v.object({ type: v.literal("bank"), ready: Count, capacity: Count }),
  v.object({ type: v.literal("progress"), counter: Count, done: v.number() }),
  v.object({ type: v.literal("cost"), prepareMs: v.number(), finishMs: v.number() }),
  v.object({ type: v.literal("failed"), ...Failure }),
]);
export type ServerControl = v.InferOutput<typeof ServerControl>;

/** Checks a message's magic number and version. */
export function kindOf(message: Uint8Array): MessageKind {
  return parsing("A message", () => messageKind(message.subarray(0, controlEnvelope().length)));
}

export function encodeControl(control: ClientControl | ServerControl): Uint8Array<ArrayBuffer> {
  const [envelope, body] = [controlEnvelope(), new TextEncoder().encode(JSON.stringify(control))];
  const message = new Uint8Array(envelope.length + body.length);
  message.set(envelope);
  message.set(body, envelope.length);
  return message;
}

export function decodeControl<S extends v.GenericSchema>(
  schema: S,
  message: Uint8Array,
): v.InferOutput<S> {
  const body = new TextDecoder().decode(message.subarray(controlEnvelope().length));
  return parsing("A control message", () => v.parse(schema, JSON.parse(body)));
}
