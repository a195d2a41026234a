import { expect, test } from "vitest";
import { Cipher, Key, MessageKind, messageKind, Preset, PublicCipher } from "#wasm";
import { arcsineTable, LiveSum } from "#wasm-server";
import { picture } from "../../bench/pictures.ts";
import { loadScheme } from "../../server/scheme.ts";
import { KEY_SEED, useKnownKey } from "../../server/testing/known-key.ts";
import * as reference from "../../server/testing/reference.ts";

const schemes = { video: await loadScheme("video"), deep: await loadScheme("deep") };
const presets = ["video", "deep"] as const;
const draws = useKnownKey();
const same = (a, b) => expect(Buffer.compare(a, b)).toBe(0);
const noise = (length: number) => picture("noise", length, 1, 1, length).data;
const counterAt = (position: Uint8Array) => Buffer.from(position).readBigUInt64LE(64);

test("another backend can read the seeds, and spend counters", () => {
  const [key, entropy] = [new Key(new Preset("video")), noise(64)];
  same(key.seed(), KEY_SEED);
  const [walker, skipper] = [0, 1].map(() => {
    draws.mockImplementationOnce((bytes) => bytes.set(entropy));
    return new Cipher(key, false);
  });
  same(skipper.position(), Buffer.concat([entropy, Buffer.alloc(8)]));
  const messages = [0, 1, 2].map(() => walker.encrypt(noise(99), arcsineTable(), 12));
  skipper.skip(2);
  same(skipper.encrypt(noise(99), arcsineTable(), 12), messages[2]);

  skipper.detour();
  skipper.skip(7);
  expect(counterAt(skipper.position())).toBe(7n);
  expect(skipper.position().subarray(32, 64)).not.toEqual(entropy.subarray(32));
  skipper.resume();
  same(skipper.position(), walker.position());
  skipper.skip(-1);
  expect(counterAt(skipper.position())).toBeGreaterThan(3n);
});

test("the SIMD path packs and unpacks at every width", () => {
  const { ring } = schemes.video;
  const turns = new Uint32Array(noise(4 * 1051).buffer);
  const cipher = new Cipher(new Key(new Preset("video")), true);
  for (let bits = 1; bits <= ring.finestRounding; bits++) {
    const sum = new LiveSum(ring);
    const both = new Uint32Array(2 * ring.degree);
    both.set(turns);
    sum.add(both, Uint32Array.of(0), Int32Array.of(1));
    const reply = sum.reply(0n, turns.length, bits, 1);
    const wanted = Array.from(turns, (turn) => Math.round(turn / 2 ** (32 - bits)) % 2 ** bits);
    expect(reference.unpack(reply.subarray(21 + ring.degree / 8), bits, turns.length)).toEqual(
      wanted,
    );
    const back = cipher.decryptTurns(reply, 0n, turns.length, 0);
    expect(Array.from(back, (turn) => turn / 2 ** (32 - bits))).toEqual(wanted);
  }
});

test.each(presets)("on %s, a key opens what its public key seals", (name) => {
  const key = new Key(new Preset(name));
  same(key.publicKey(), key.publicKey());
  const cipher = new PublicCipher(key.publicKey(), true);
  for (const samples of [0, 1, 2 * schemes[name].degree + 5].map(noise))
    same(key.open(cipher.seal(samples)), samples);
  expect(() => new PublicCipher(key.publicKey().subarray(0, -1), true)).toThrow(/truncated/);
});

test.each(presets)("on %s, a server reads a public-key ciphertext on both lanes", (name) => {
  const { ring, degree } = schemes[name];
  const [count, { sparse }] = [degree - 3, reference.secretsOf(KEY_SEED, name)];
  const turns = new Uint32Array(noise(4 * count).buffer);
  for (const live of [false, true]) {
    const cipher = new PublicCipher(new Key(new Preset(name)).publicKey(), live);
    cipher.skip(4);
    const message = cipher.encryptTurns(turns, 12, 16);
    expect(counterAt(cipher.position())).toBe(5n);
    expect(messageKind(message)).toBe(MessageKind.PublicCiphertext);
    expect(message.length / degree).toBeCloseTo(name === "video" ? 3.5 : 15, 2);

    const c1 = live ? ring.publicLiveC1(message) : ring.publicC1(message, 32);
    const pad = reference.timesSecret(c1, sparse);
    const misses = ring.publicC0(message, 4n, count, 12, 16).map((c0, at) => {
      return Math.abs((c0 + pad[live ? at : reference.coefficientOf(at, degree)] - turns[at]) | 0);
    });
    // Half a step of c0, and of each of the 32 terms of c1 that the secret picks.
    const bound = name === "video" ? 2 ** 19 + 32 * 2 ** 15 : 34;
    expect(misses.reduce((a, b) => Math.max(a, b))).toBeLessThan(bound);

    expect(() => ring.publicC0(message, 5n, count, 12, 16)).toThrow(/expected next/);
    expect(() => ring.publicC0(message, 4n, count - 1, 12, 16)).toThrow(/length/);
    if (name === "video") expect(() => ring.publicC0(message, 4n, count, 12, 17)).toThrow(/length/);
  }
});
