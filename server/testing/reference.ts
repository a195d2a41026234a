/** `docs/formats.md` again, on Node's own ChaCha20 and schoolbook arithmetic. */
import { createCipheriv } from "node:crypto";

export const N = 2 ** 15;
export const WIRE_PRIME = 2n ** 30n - 2n ** 18n + 1n;

const PRESETS = { video: { id: 1, degree: N }, deep: { id: 2, degree: 2 * N } };

export function stream(seed, purpose, index, bytes, successor = 0, preset = "video") {
  const iv = Buffer.from([
    0,
    0,
    0,
    0,
    purpose,
    PRESETS[preset].id,
    successor,
    0,
    ...Array(8).fill(0),
  ]);
  iv.writeBigUInt64LE(BigInt(index), 8);
  return createCipheriv("chacha20", seed, iv).update(Buffer.alloc(bytes));
}

export function secretsOf(seed, preset = "video") {
  const N = PRESETS[preset].degree;
  const [main, sparse] = [1024n, 32n].map((weight, which) => {
    const draws = stream(seed, 1 + which, 0, 8 * N, 0, preset);
    let wanted = weight;
    return new Int8Array(N).map((_, at) => {
      const draw = draws.readBigUInt64LE(8 * at);
      if (((draw & ~1n) * BigInt(N - at)) >> 64n >= wanted) return 0;
      wanted--;
      return draw & 1n ? -1 : 1;
    });
  });
  return { main, sparse };
}

const ones = (word) => word.toString(2).replaceAll("0", "").length;

export function errors(seed, purpose, index) {
  const [words, halves] = [
    stream(seed, purpose, index, 4 * N),
    stream(seed, purpose, index, 2 * N, 1),
  ];
  return new Int8Array(N).map(
    (_, at) => ones(words.readUInt32LE(4 * at)) + ones(halves.readUInt16LE(2 * at) % 1024) - 21,
  );
}

export function reversed(index, bits) {
  return Number.parseInt([...index.toString(2).padStart(bits, "0")].reverse().join(""), 2);
}

/** The coefficient that holds a sample. */
export const coefficientOf = (sample, n = N) =>
  (sample & (n / 2)) + reversed(sample % (n / 2), Math.log2(n / 2));

/** The product with a ternary secret modulo X^N + 1, exact while it stays below 2^53. */
export function timesSecret(polynomial, secret) {
  const N = secret.length;
  // The polynomial's negative and then itself, so that a shift is a window on the two.
  const [both, product] = [new Float64Array(2 * N), new Float64Array(N)];
  for (let at = 0; at < N; at++) {
    both[N + at] = Number(polynomial[at]);
    both[at] = -both[N + at];
  }
  for (let shift = 0; shift < N; shift++) {
    if (secret[shift] !== 0) addTimes(product, both.subarray(N - shift), secret[shift]);
  }
  return product;
}

function addTimes(sum, term, factor) {
  for (let at = 0, end = sum.length; at < end; at++) sum[at] += factor * term[at];
}

export function unpack(bytes, bits, count) {
  const padded = Buffer.concat([bytes, Buffer.alloc(4)]);
  return Array.from(
    { length: count },
    (_, at) => (padded.readUInt32LE((at * bits) >> 3) >>> ((at * bits) & 7)) % 2 ** bits,
  );
}

/** A reply's samples before any rounding, as fractions of a turn. */
export function openReply(reply, secret, order = coefficientOf) {
  const message = Buffer.from(reply);
  const [count, c0Bits, c1Bits] = [message.readUInt32LE(15), message[19], message[20]];
  const pad = timesSecret(unpack(message.subarray(21), c1Bits, N), secret);
  const c0 = unpack(message.subarray(21 + (N * c1Bits) / 8), c0Bits, count);
  return c0.map((value, at) => value / 2 ** c0Bits + pad[order(at)] / 2 ** c1Bits);
}
