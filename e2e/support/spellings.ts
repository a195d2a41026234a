/** The plain ways in which a secret could be written into a message, as needles for `search`. */
import { coefficientOf, WIRE_PRIME } from "../../server/testing/reference.ts";

const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);

function named(name, spellings) {
  return Object.fromEntries(
    Object.entries(spellings).map(([form, spelling]) => [
      `${name}, ${form}`,
      typeof spelling === "string" ? Buffer.from(spelling) : bytesOf(spelling),
    ]),
  );
}

export function spellBytes(name, array) {
  const bytes = bytesOf(array);
  const spellings = {
    raw: bytes,
    hex: bytes.toString("hex"),
    HEX: bytes.toString("hex").toUpperCase(),
    JSON: JSON.stringify([...array]),
  };
  // Base64 spells bytes in three ways, by how many come before them.
  for (const skip of [0, 1, 2]) {
    for (const alphabet of ["base64", "base64url"]) {
      spellings[`${alphabet} from ${skip}`] = bytes.subarray(skip).toString(alphabet);
    }
  }
  return named(name, spellings);
}

function pack(values, bits) {
  const bytes = new Uint8Array((values.length * bits) / 8);
  values.forEach((value, at) => {
    bytes[(at * bits) >> 3] |= (value & (2 ** bits - 1)) << ((at * bits) & 7);
  });
  return bytes;
}

/** A ternary polynomial, dense and as the places of its non-zero coefficients. */
export function spellPolynomial(name, ternary) {
  const places = [...ternary.keys()].filter((at) => ternary[at] !== 0);
  const plusOne = ternary.map((value) => value + 1);
  const prime = Number(WIRE_PRIME);
  return {
    ...spellBytes(name, ternary),
    ...named(name, {
      "sample order": ternary.map((_, at) => ternary[coefficientOf(at)]),
      "16 bits": Int16Array.from(ternary),
      "32 bits": Int32Array.from(ternary),
      "64 bits": BigInt64Array.from(ternary, BigInt),
      "modulo the wire prime": Uint32Array.from(ternary, (value) => (value + prime) % prime),
      "plus one": plusOne,
      "1 bit": pack(ternary, 1),
      "2 bits": pack(ternary, 2),
      "2 bits plus one": pack(plusOne, 2),
      "places in 16 bits": Uint16Array.from(places),
      "places in 32 bits": Uint32Array.from(places),
      "places in JSON": JSON.stringify(places),
    }),
  };
}
