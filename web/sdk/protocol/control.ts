import * as v from "valibot";
import { controlEnvelope, type MessageKind, messageKind } from "#wasm";
import { ERROR_CODES, parsing } from "../errors.ts";
import { Credential, integer, Name, Text } from "./fields.ts";
import { MAX_BATCH, MAX_INPUTS, MAX_WINDOW } from "./limits.ts";
import { Manifest } from "./manifest.ts";

const Count = integer(0, Number.MAX_SAFE_INTEGER);
const Failure = { code: v.picklist(ERROR_CODES), message: Text };
const Shape = { width: v.number(), height: v.number(), channels: v.number() };

export const ClientControl = v.variant("type", [
  v.object({
    type: v.literal("job"),
    pipeline: Name,
    ...Shape,
    lane: v.optional(Name),
    batch: v.optional(integer(1, Number.MAX_SAFE_INTEGER)),
    clientAided: v.optional(v.boolean()),
    publicKey: v.optional(v.boolean()),
  }),
  v.object({
    type: v.literal("watch"),
    ticket: Credential,
    pipeline: Name,
    lane: v.optional(Name),
    publicKey: v.boolean(),
    late: v.picklist(["hold", "blank"]),
    except: v.optional(Credential),
  }),
  v.object({
    type: v.literal("publish"),
    grant: Credential,
    publisher: Credential,
    ...Shape,
    input: v.optional(integer(0, MAX_INPUTS - 1)),
    publicKey: v.boolean(),
  }),
  v.object({
    type: v.literal("seed"),
    claim: Credential,
    keep: v.boolean(),
    preset: Name,
    seed: v.pipe(v.array(integer(0, 255)), v.length(32)),
  }),
  v.object({ type: v.literal("frames"), count: integer(1, MAX_BATCH.frames) }),
]);
export type ClientControl = v.InferOutput<typeof ClientControl>;

export type Control<Type> = Extract<ClientControl, { type: Type }>;

export const ServerControl = v.variant("type", [
  v.object({
    type: v.literal("accepted"),
    manifest: Manifest,
    shape: v.object(Shape),
    input: v.optional(integer(0, MAX_INPUTS - 1)),
    engine: Name,
    window: integer(1, MAX_WINDOW),
  }),
  v.object({ type: v.literal("refused"), ...Failure }),
  v.object({ type: v.literal("alive") }),
  v.object({ type: v.literal("waiting") }),
  v.object({ type: v.literal("keys"), pieces: Count }),
  v.object({ type: v.literal("taken"), ciphertexts: Count }),
  v.object({ type: v.literal("bank"), ready: Count, capacity: Count }),
  v.object({ type: v.literal("progress"), batch: Count, done: v.number() }),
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
  return parsing("A control message", () =>
    v.parse(schema, JSON.parse(body), { abortEarly: true }),
  );
}
