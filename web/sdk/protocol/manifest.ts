/** All that a server tells a client about a job. Unknown fields, such as primes, fail. */
import * as v from "valibot";
import { integer, Name } from "./fields.ts";
import {
  MAX_AIDS,
  MAX_BATCH,
  MAX_CHANNELS,
  MAX_HISTORY,
  MAX_INPUTS,
  MAX_NUMBERS,
  MAX_SIDE,
} from "./limits.ts";

function list<S extends v.GenericSchema>(
  item: S,
  least: number,
  most: number,
): v.GenericSchema<v.InferOutput<S>[]> {
  return v.pipe(v.array(item), v.minLength(least), v.maxLength(most));
}

const Turn = integer(0, 2 ** 32 - 1);
/** Products of these are never infinite or subnormal, which a processor takes longer over. */
const Real = v.pipe(
  v.number(),
  v.check((real) => real === 0 || Math.abs(Math.log2(Math.abs(real))) <= 256, "An extreme number"),
);
const Length = integer(1, 4 * MAX_SIDE);
const Position = integer(-4 * MAX_SIDE, 4 * MAX_SIDE);
/** The core has the last word on bit widths. */
const Bits = integer(1, 64);

export const Lane = v.picklist(["boot", "live"]);

/** Positions in a frame: `width` × `height` of them from (x, y), `step` pixels apart. */
const Grid = v.strictObject({
  x: Position,
  y: Position,
  width: Length,
  height: Length,
  step: Length,
});
export type Grid = v.InferOutput<typeof Grid>;

const Tiling = v.strictObject({
  /** The top left corners of the windows that the server needs whole. */
  area: Grid,
  window: v.strictObject({ width: Length, height: Length, history: integer(0, MAX_HISTORY) }),
  stride: Length,
});
export type Tiling = v.InferOutput<typeof Tiling>;

/** One ciphertext of each tile. If the channels are stacked, it carries all of them. */
const Feed = v.strictObject({
  input: integer(0, MAX_INPUTS - 1),
  channel: integer(0, MAX_CHANNELS - 1),
  encoding: v.union([
    /** The turn at which each byte travels. */
    v.strictObject({ table: list(Turn, 256, 256) }),
    /** Real numbers: the middle of their range travels as zero, and one unit as `gain` turns. */
    v.strictObject({ low: Real, high: Real, gain: Real }),
  ]),
});
export type Feed = v.InferOutput<typeof Feed>;

/** A step that the client takes: a reply for each origin comes down, and one ciphertext goes up. */
const Aid = v.strictObject({
  function: v.picklist(["max", "argmax", "threshold"]),
  origins: list(Turn, 1, MAX_AIDS.operands),
  level: Turn,
  gain: Turn,
  shift: Turn,
  bits: Bits,
});
export type Aid = v.InferOutput<typeof Aid>;

/** A reply's turn t means low + span × ((t + origin) mod 1). */
const Decoding = v.strictObject({ origin: Turn, span: Real, low: Real });
export type Decoding = v.InferOutput<typeof Decoding>;
/** The core decodes bytes with 16-bit arithmetic. */
const ByteDecoding = v.strictObject({
  origin: Turn,
  span: integer(1, 2 ** 16 - 1),
  low: integer(-(2 ** 15), 2 ** 15 - 1),
});

/** Results that lie side by side, row after row. Each has an equal share of the decodings. */
const Panels = v.strictObject({ columns: integer(1, MAX_INPUTS), rows: integer(1, MAX_INPUTS) });
export type Panels = v.InferOutput<typeof Panels>;

export const Manifest = v.strictObject({
  preset: Name,
  lane: Lane,
  inputs: integer(1, MAX_INPUTS),
  batch: integer(1, MAX_BATCH.frames),
  /** How many earlier frames a result depends on, unless that is more than a client need keep. */
  recall: v.optional(integer(0, MAX_HISTORY)),
  tiling: Tiling,
  /** Whether the channels share ciphertexts, which they can if the pipeline keeps them apart. */
  stacked: v.boolean(),
  feeds: list(Feed, 0, MAX_INPUTS * MAX_CHANNELS),
  bits: Bits,
  /** The bits kept of c1, which is sent only under a public key. */
  c1Bits: v.optional(Bits),
  rounds: list(
    v.strictObject({ perTile: v.boolean(), aids: list(Aid, 1, MAX_AIDS.steps) }),
    0,
    MAX_AIDS.steps,
  ),
  result: v.variant("form", [
    /** An image's tiles each have a reply for each decoding. */
    v.strictObject({
      form: v.literal("bytes"),
      view: Grid,
      panels: v.optional(Panels),
      decodings: list(ByteDecoding, 1, MAX_INPUTS * MAX_CHANNELS),
    }),
    v.strictObject({
      form: v.literal("reals"),
      view: Grid,
      panels: v.optional(Panels),
      decodings: list(Decoding, 1, MAX_INPUTS * MAX_CHANNELS),
    }),
    /** One reply holds them all. */
    v.strictObject({ form: v.literal("numbers"), decodings: list(Decoding, 1, MAX_NUMBERS) }),
  ]),
  errorBound: Real,
});
export type Manifest = v.InferOutput<typeof Manifest>;

export function panelsOf(result: Manifest["result"]): Panels {
  return (result.form !== "numbers" && result.panels) || { columns: 1, rows: 1 };
}

/** The replies that a batch's client-aided steps take. */
export function aidOperands(rounds: Manifest["rounds"], tiles: number): number {
  return rounds
    .flatMap(({ perTile, aids }) => aids.map((aid) => aid.origins.length * (perTile ? tiles : 1)))
    .reduce((sum, count) => sum + count, 0);
}
