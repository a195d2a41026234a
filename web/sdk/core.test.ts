import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import instantiate, {
  Cipher,
  Key,
  KeyPieces,
  Preset,
  realsToBytes,
  realsToTurns,
  turnsToReals,
} from "#wasm";
import { arcsineTable } from "#wasm-server";
import { picture } from "../../bench/pictures.ts";
import { loadScheme } from "../../server/scheme.ts";
import { secrets, useKnownKey } from "../../server/testing/known-key.ts";
import * as reference from "../../server/testing/reference.ts";
import { PublicKey, SecretKey } from "./core.ts";

const { N, WIRE_PRIME } = reference;
const { ring, bridge } = await loadScheme();
const preset = new Preset("video");
const draws = useKnownKey();
const same = (a, b) => expect(Buffer.compare(a, b)).toBe(0);

test("samples of any length come back, at 12 bits each", async () => {
  const key = await SecretKey.generate();
  const lengths = fc.oneof(fc.nat(40), fc.nat(3 * N), fc.constantFrom(N - 1, N, N + 1));
  await fc.assert(
    fc.asyncProperty(lengths, async (length) => {
      const pixels = picture("noise", length, 1, 1, length).data;
      const bytes = await key.encrypt(pixels);
      expect(bytes.length).toBe(15 + 52 * Math.ceil(length / N) + Math.ceil(1.5 * length));
      same(await key.decrypt(bytes), pixels);
    }),
    { seed: 1 },
  );
});

test("every call draws a new seed, even under two copies of one key", async () => {
  const keys = [await SecretKey.generate(), await SecretKey.generate()];
  const sealed = await Promise.all(
    [...keys, ...keys].map((key) => key.encrypt(new Uint8Array(64))),
  );
  expect(new Set(sealed.map((bytes) => String(bytes.subarray(35, 67)))).size).toBe(4);
  expect(new Set(sealed.map((bytes) => String(bytes.subarray(67)))).size).toBe(4);
  same(await keys[0].decrypt(sealed[1]), new Uint8Array(64));
});

test("bad input gets a clear error and leaves the key usable", async () => {
  const key = await SecretKey.generate();
  const bytes = await key.encrypt(Uint8ClampedArray.of(1, 2, 3));
  await expect(key.encrypt(Uint16Array.of(300))).rejects.toMatchObject({ code: "bad-argument" });
  await expect(key.encrypt([1, 2])).rejects.toMatchObject({ code: "bad-argument" });
  await expect(key.decrypt(bytes.subarray(0, -1))).rejects.toThrow(/truncated/);
  await expect(key.decrypt(bytes.with(4, 7))).rejects.toThrow(/version 7/);
  await expect(key.decrypt(bytes.with(0, 0))).rejects.toMatchObject({ code: "bad-message" });
  same(await key.decrypt(bytes), Uint8Array.of(1, 2, 3));
});

test("a key shows nothing of itself", async () => {
  const key = await SecretKey.generate();
  expect(inspect(key, { showHidden: true, depth: 9 })).toBe("SecretKey {}");
  expect(JSON.stringify(key)).toBe("{}");
});

test("the integer table is the arcsine", () => {
  const levels = Array.from(
    arcsineTable(),
    (turn) => 127.5 * (1 + Math.sin((2 * Math.PI * turn) / 2 ** 32)),
  );
  expect(Math.max(...levels.map((level, grey) => Math.abs(level - grey)))).toBeLessThan(1e-4);
});

function power(base, exponent) {
  return exponent === 0n
    ? 1n
    : (power((base * base) % WIRE_PRIME, exponent / 2n) * (exponent % 2n ? base : 1n)) % WIRE_PRIME;
}

test("the SIMD path encrypts as the schoolbook does, with errors from the secret seed", () => {
  let entropy: Uint8Array;
  const key = new Key(preset);
  draws.mockImplementationOnce((bytes) => {
    entropy = picture("noise", 64, 1).data;
    bytes.set(entropy);
  });
  const [cipher, table, samples] = [
    new Cipher(key, false),
    arcsineTable(),
    picture("noise", N, 1).data,
  ];
  same(cipher.seed, entropy.subarray(0, 32));

  for (const [counter, bits] of [24, 11].entries()) {
    // From turns of 32 bits, which are at most half a step short of the residues.
    const c1 = Array.from(
      ring.liveC1(cipher.seed, BigInt(counter)),
      (turn) => ((BigInt(turn) + 3n) * WIRE_PRIME) >> 32n,
    );
    const drawn = reference.stream(cipher.seed, 6, counter, 4 * N);
    for (const index of [0, 1, 2, 3, 77, 20_000, N - 1]) {
      const point = power(ring.root(WIRE_PRIME), BigInt(2 * reference.reversed(index, 15) + 1));
      const value = c1.reduceRight(
        (sum, term) => (sum * point + term + WIRE_PRIME) % WIRE_PRIME,
        0n,
      );
      expect(Number(value)).toBe(drawn.readUInt32LE(4 * index) % 2 ** 30);
    }
    const pad = reference.timesSecret(c1, secrets.sparse);
    const errors = reference.errors(entropy.subarray(32), 7, counter);
    const wanted = Array.from(samples, (sample, at) => {
      const message = (BigInt(table[sample]) * WIRE_PRIME) >> 32n;
      const c0 =
        (message + BigInt(errors[at] - pad[reference.coefficientOf(at)]) + 32n * WIRE_PRIME) %
        WIRE_PRIME;
      const turn = 4n * c0 + ((c0 * (((2n ** 32n - 4n * WIRE_PRIME) << 32n) / WIRE_PRIME)) >> 32n);
      return Math.round(Number(turn) / 2 ** (32 - bits)) % 2 ** bits;
    });
    expect(reference.unpack(cipher.encrypt(samples, table, bits).subarray(52), bits, N)).toEqual(
      wanted,
    );
  }
});

test("the SIMD path decrypts as the schoolbook does, at every width", () => {
  const cipher = new Cipher(new Key(preset), false);
  const limbs = new BigUint64Array(picture("noise", 16 * N, 1).data.buffer).map(
    (word) => word >> 5n,
  );
  for (const [c0Bits, c1Bits] of [
    [9, 15],
    [13, 19],
    [24, 24],
    [1, 3],
  ]) {
    const reply = bridge.reply(limbs, 5n, N - 3, c0Bits, c1Bits);
    const got = new Uint8Array(N - 3);
    cipher.decrypt(reply, 5n, got, 2 ** 20 + 2 ** 7, 256, 0);
    const distances = reference.openReply(reply, secrets.main).map((turn, at) => {
      const level = 256 * (turn + 2 ** -12 - (got[at] + 0.5) / 256);
      return Math.abs(level - 256 * Math.round(level / 256));
    });
    expect(Math.max(...distances)).toBeLessThan(0.501);
  }
});

test("real numbers go to the nearest turn, and come back", () => {
  const real = fc.double({ min: -3, max: 5, noNaN: true });
  fc.assert(
    fc.property(fc.array(real), (values) => {
      const turns = realsToTurns(Float64Array.from(values), 1, 1 / 16);
      const back = turnsToReals(
        turns.map((turn) => turn + 2 ** 31),
        16,
        -7,
      );
      expect(back).toHaveLength(values.length);
      for (const [at, value] of values.entries())
        expect(Math.abs(back[at] - value)).toBeLessThan(0.501 * 2 ** -28);
    }),
    { seed: 1 },
  );
});

test("real numbers of any size are rounded and clamped to bytes", () => {
  const anywhere = fc.double({ noNaN: true });
  const nearby = fc.integer({ min: -9000, max: 264_000 }).map((n) => n / 1000);
  fc.assert(
    fc.property(fc.array(fc.oneof(anywhere, nearby)), (drawn) => {
      const values = Float64Array.of(...drawn, -0, 0.5, 254.5, 255.5, 2 ** 62);
      same(realsToBytes(values), Uint8Array.from(new Uint8ClampedArray(values)));
    }),
    { seed: 1 },
  );
});

test("freeing wipes the key, the error seed and the samples from Wasm memory", async () => {
  const { memory } = await instantiate();
  const [seed, entropy, pixels] = [32, 64, 4096].map(
    (length) => picture("noise", length, 1, 1, 9 + length).data,
  );
  const found = () =>
    [seed, entropy.subarray(32), pixels.subarray(99, 131)].map((secret) =>
      Buffer.from(memory.buffer).includes(secret),
    );
  draws
    .mockImplementationOnce((bytes) => bytes.set(seed))
    .mockImplementationOnce((bytes) => bytes.set(entropy));
  const key = new Key(preset);
  const [cipher, pieces] = [new Cipher(key, false), new KeyPieces(key)];
  pieces.piece(0);
  cipher.encrypt(pixels, arcsineTable(), 12);
  key.open(key.seal(pixels));
  expect(found().slice(0, 2)).toEqual([true, true]);
  for (const secret of [pieces, cipher, key]) secret.free();
  expect(found()).toEqual([false, false, false]);
});

test("a key comes back from its bytes, and any damage to them is refused", async () => {
  const key = await SecretKey.generate();
  const [stored, pixels] = [key.toBytes(), picture("noise", 9, 9).data];
  same(await (await SecretKey.fromBytes(stored)).decrypt(await key.encrypt(pixels)), pixels);
  const damaged = [
    ...Array.from(stored, (byte, at) => stored.with(at, byte ^ (1 << (at % 8)))),
    stored.subarray(0, -1),
    Uint8Array.of(...stored, 10),
    (await key.publicKey()).toBytes(),
  ];
  for (const bytes of damaged)
    await expect(SecretKey.fromBytes(bytes)).rejects.toMatchObject({ code: "bad-key" });
  await expect(PublicKey.fromBytes(stored)).rejects.toMatchObject({ code: "bad-key" });
});
