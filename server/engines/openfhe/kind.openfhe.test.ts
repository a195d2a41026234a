import { expect, test } from "vitest";
import { Key, KeyPieces, Preset } from "#wasm";
import { aligned, bytesOf, loadScheme } from "../../scheme.ts";
import { openfheKind } from "./kind.ts";

// Keys and raised inputs are all that a client's bytes become on their way to the deserialiser.
const scheme = await loadScheme();
const { ring, degree } = scheme;
const kind = await openfheKind(scheme);

const generator = new KeyPieces(new Key(new Preset("video")));
const pieces = Array.from({ length: ring.keyPieces }, (_, at) =>
  ring.keyPlace(at)[0] === 0 ? generator.piece(at) : undefined,
);

const firstKey = (pieces) => kind.keys({ pieces }).next().value;

/** The limbs in which some word is not below the limb's prime. */
function outOfRange(bytes, primes) {
  const words = new BigUint64Array(aligned(bytes));
  expect(words.length % (primes.length * degree)).toBe(0);
  return [...Array(words.length / degree).keys()].filter((limb) => {
    const prime = primes[limb % primes.length];
    return words.subarray(limb * degree, (limb + 1) * degree).some((word) => word >= prime);
  });
}

test("a key reaches the worker as residues", () => {
  expect(outOfRange(firstKey(pieces).limbs, [...ring.chain, ...ring.special])).toEqual([]);
});

test.each([
  ["a residue past its prime", (piece) => piece.slice().fill(255, -16), /residue/],
  ["bytes missing", (piece) => piece.subarray(0, -1), /truncated/],
  ["bytes to spare", (piece) => Buffer.concat([piece, Buffer.alloc(8)]), /length|long|ends/],
  ["another's place", () => pieces.findLast(Boolean), /not the one expected/],
])("a stored piece is parsed again, and refused for %s", (_, spoil, message) => {
  expect(() => firstKey(pieces.with(0, spoil(pieces[0])))).toThrow(message);
});

test("any integers reach the worker as residues", () => {
  const extremes = [-(2n ** 63n), 2n ** 63n - 1n, -1n, ring.chain[0], -ring.chain[1]];
  const integers = BigInt64Array.from({ length: degree }, (_, at) => extremes[at % 5]);
  expect(outOfRange(kind.raised(bytesOf(integers), ring.chain.length), ring.chain)).toEqual([]);
});
