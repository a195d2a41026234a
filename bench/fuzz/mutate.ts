/** Small changes that know what they change, so that many get past the first check. */
import { controlEnvelope } from "#wasm";
import type { Dice } from "./dice.ts";

const NUMBERS = [0, 1, 2, 3, 4, 16, 17, 24, 25, 64, 65, 255, 256, 4096, 4097, 8192, 8193, 2 ** 15];
const EXTREMES = [-1, 0.5, -(2 ** 15), 2 ** 31, 2 ** 32, 2 ** 53, 1e-320, 1e308];
const STRANGERS = [null, true, false, "", "1", [], [[]], {}, { type: "job" }, { length: 1e9 }];
const WORDS = [
  ..."job watch publish seed frames accepted refused keys cost failed boot live".split(" "),
  ..."video deep hold blank bytes reals numbers max argmax blur edges gray heatmap".split(" "),
  ..."__proto__ constructor toString length ../.. a%00 \x1b[2J \0 \ud800 \n".split(" "),
];
const FIELDS = "lane batch publicKey clientAided input except c1Bits panels __proto__".split(" ");
const SIGNS = [...' \n\r\0"\\,:.-+=&#%/@[]{}09eé', "1e999", "99999999999", "%00", "::1", "//"];
/** The places and lengths of the headers' fields, in `docs/formats.md`. */
const HEADER_FIELDS = [4, 5, 6, 7, 7, 8, 14, 15, 15, 16, 18, 19, 19, 20, 20, 40];

/** Changes one place in a JSON value, and leaves the original as it was. */
export function mutateValue(value: unknown, dice: Dice): unknown {
  if (dice.oneIn(16)) return dice.pick(STRANGERS);
  if (typeof value === "number") return mutateNumber(value, dice);
  if (typeof value === "boolean") return dice.oneIn(2) ? !value : Number(value);
  if (typeof value === "string") return dice.oneIn(2) ? dice.pick(WORDS) : mutateText(value, dice);
  if (Array.isArray(value)) return mutateList(value, dice);
  const entries = Object.entries(value ?? {});
  if (entries.length === 0 || dice.oneIn(12))
    entries.push([dice.pick(FIELDS), mutateValue(dice.pick([1, true, "boot"]), dice)]);
  else {
    // Parts with parts of their own get more turns.
    const weighted = entries.flatMap((entry) =>
      Array(entry[1] instanceof Object ? 4 : 1).fill(entry),
    );
    const entry = dice.pick(weighted);
    entry[1] = dice.oneIn(10) ? undefined : mutateValue(entry[1], dice);
  }
  return Object.fromEntries(entries);
}

function mutateNumber(value: number, dice: Dice): unknown {
  const near = [value - 1, value + 1, 2 * value, -value, dice.below(8)];
  return dice.pick(dice.pick<unknown[]>([NUMBERS, EXTREMES, near, [String(value), value + 0.5]]));
}

function mutateList(list: unknown[], dice: Dice): unknown[] {
  const at = dice.below(list.length);
  if (list.length === 0) return [dice.pick(STRANGERS)];
  if (dice.oneIn(8)) return list.toSpliced(at, 1);
  if (dice.oneIn(8)) return [...list, ...Array(dice.pick([1, 3, 63])).fill(list[at])];
  return list.with(at, mutateValue(list[at], dice));
}

export function mutateText(text: string, dice: Dice): string {
  const at = dice.below(text.length + 1);
  const [head, tail] = [text.slice(0, at), text.slice(at)];
  return dice.pick([
    () => head,
    () => head + tail.slice(1 + dice.below(4)),
    () => head + dice.pick(SIGNS) + tail,
    () => head + dice.pick(SIGNS) + tail.slice(1),
    () => head + tail.slice(0, 1 + dice.below(12)).repeat(dice.pick([1, 2, 400])) + tail,
    () => head + tail.replace(/\d+/, (digits) => String(mutateNumber(Number(digits), dice))),
    () => head + tail.replace(/[a-z]+/i, () => dice.pick(WORDS)),
  ])();
}

/** JSON with a change or two, to its values or its text. */
export function mutateJson(value: unknown, dice: Dice): string {
  if (dice.oneIn(4)) return mutateText(JSON.stringify(value), dice);
  const once = mutateValue(value, dice);
  return JSON.stringify(dice.oneIn(3) ? mutateValue(once, dice) : once);
}

/** A message that differs from this control message or these bytes. */
export function mutateMessage(valid: object, dice: Dice): Uint8Array {
  if (valid instanceof Uint8Array) return mutateBytes(valid, dice);
  const json = mutateJson(valid, dice);
  if (json === JSON.stringify(valid)) return mutateMessage(valid, dice);
  const message = Buffer.concat([controlEnvelope(), Buffer.from(json)]);
  return dice.oneIn(12) ? mutateBytes(message, dice) : message;
}

function mutateBytes(valid: Uint8Array, dice: Dice): Uint8Array {
  if (dice.oneIn(8)) return valid.subarray(0, dice.below(Math.min(valid.length, 60)));
  if (dice.oneIn(8)) return valid.subarray(0, -1 - dice.below(8));
  if (dice.oneIn(8)) return Buffer.concat([valid, dice.bytes(1 + dice.below(8))]);
  const [bytes, at] = [Buffer.from(valid), dice.below(valid.length)];
  // Sixteen bytes of ones hold a whole value that is past any prime.
  if (dice.oneIn(12)) return bytes.fill(255, at, Math.min(bytes.length, at + 16));
  const field = dice.pick(HEADER_FIELDS) % bytes.length;
  bytes[field] += dice.pick([1, 255, 1 + dice.below(255)]);
  return bytes;
}
