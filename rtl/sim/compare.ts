/** Packed values, as the core makes them. */
export interface Expected {
  name: string;
  bytes: Uint8Array;
  bits: number;
}

/** Throws at the first value of the first packet that is not as expected. */
export function compare(packets: readonly Uint8Array[], expected: readonly Expected[]): void {
  if (packets.length !== expected.length)
    throw new Error(`${packets.length} packets came, and the core makes ${expected.length}.`);
  for (const [at, { name, bytes, bits }] of expected.entries()) {
    if (Buffer.compare(packets[at], bytes) === 0) continue;
    const [found, wanted] = [packets[at], bytes].map((packed) => unpack(packed, bits));
    const wrong = [...wanted.keys()].filter((index) => found[index] !== wanted[index]);
    const [first] = wrong;
    throw new Error(
      `Value ${first} in ${name} is 0x${found[first]?.toString(16)}, and the core's is ` +
        `0x${wanted[first]?.toString(16)}. In all ${wrong.length} differ: ${wrong.slice(0, 8).join(", ")}…`,
    );
  }
}

/** The padding of the last byte counts as a value too. */
export function unpack(bytes: Uint8Array, bits: number): bigint[] {
  const padded = Buffer.concat([bytes, Buffer.alloc(16)]);
  return Array.from({ length: Math.ceil((8 * bytes.length) / bits) }, (_, index) => {
    const [byte, shift] = [Math.floor((index * bits) / 8), BigInt((index * bits) % 8)];
    const word = padded.readBigUInt64LE(byte) | (padded.readBigUInt64LE(byte + 8) << 64n);
    return BigInt.asUintN(bits, word >> shift);
  });
}
