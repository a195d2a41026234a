/** Binary messages, written and checked from `docs/formats.md` and not by the core. */
import { Preset } from "#wasm";
import { Dice } from "./dice.ts";

export const KIND = { control: 1, keyPiece: 2, ciphertext: 3, reply: 4, publicKey: 6, public: 7 };
export const SEED = new Dice(1).bytes(32);
const NOISE = new Dice(2).bytes(4099);
const PRESETS = ["video", "deep"];

function blank(kind: number, preset: string, length: number): Buffer {
  const message = Buffer.alloc(length);
  message.set([...Buffer.from("VEIL"), 1, kind, 1 + PRESETS.indexOf(preset)]);
  return message;
}

/** Its residues are zero. */
export function keyPiece(index: number): Buffer {
  const preset = new Preset("video");
  const message = blank(
    KIND.keyPiece,
    "video",
    preset.keyBytes(index) - preset.keyBytes(index + 1),
  );
  message.writeUInt16LE(index, 7);
  return message;
}

export function publicKey(): Buffer {
  return blank(KIND.publicKey, "video", 39 + (30 * 2 ** 15) / 8);
}

/** With `c1Bits`, under a public key. */
export function ciphertext(
  preset: string,
  counter: number,
  count: number,
  bits: number,
  c1Bits?: number,
): Buffer {
  if (c1Bits === undefined)
    return counted(KIND.ciphertext, preset, counter, count, [bits, ...SEED]);
  return counted(
    KIND.public,
    preset,
    counter,
    count,
    preset === "deep" ? [60, 60] : [bits, c1Bits],
  );
}

export function reply(preset: string, count: number): Buffer {
  return counted(KIND.reply, preset, 0, count, [11, 17]);
}

function counted(
  kind: number,
  preset: string,
  counter: number,
  count: number,
  rest: number[],
): Buffer {
  const header = blank(kind, preset, 19 + rest.length);
  header.writeUInt32LE(counter, 7);
  header.writeUInt32LE(count, 15);
  header.set(rest, 19);
  return Buffer.concat([header, Buffer.alloc(lengthOf(header) - header.length, NOISE)]);
}

function lengthOf(header: Buffer): number {
  const c0 = Math.ceil((header.readUInt32LE(15) * header[19]) / 8);
  return c0 + (header[5] === KIND.ciphertext ? 52 : 21 + (2 ** (14 + header[6]) * header[20]) / 8);
}

/** Whether this is a ciphertext or a reply of these kinds, and as long as its header says. */
export function isWhole(bytes: Uint8Array, ...kinds: number[]): boolean {
  const message = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const isOurs = message.length > 21 && message.toString("latin1", 0, 5) === "VEIL\x01";
  return isOurs && kinds.includes(message[5]) && lengthOf(message) === message.length;
}
