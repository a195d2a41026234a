import { expect } from "@playwright/test";
import { picture } from "../bench/pictures.ts";
import { loadScheme } from "../dist/server/scheme.js";
import { N, openReply, secretsOf, unpack } from "../server/testing/reference.ts";
import { DEFAULT_SIZE } from "../web/app/settings.ts";
import { Layout } from "../web/sdk/protocol/layout.ts";
import { pngFile } from "./support/app.ts";
import { distance } from "./support/compare.ts";
import { test } from "./support/fixtures.ts";
import { probe, seedsOf } from "./support/probes.ts";
import { RUN, search } from "./support/search.ts";
import { spellBytes, spellPolynomial } from "./support/spellings.ts";
import { correlation, unevenness } from "./support/statistics.ts";
import { Traffic } from "./support/traffic.ts";

const { width, height } = DEFAULT_SIZE;
const frame = picture("scene", width, height);

const KEY_PIECE_HEADER = 41;
const CIPHERTEXT_HEADER = 52;
/** In standard deviations. Chance passes it less than once in a million runs. */
const CHANCE = 6.5;

/** A key set has a piece for each prime, key and digit, as wide as its prime. */
async function keyPieceLengths() {
  const { preset } = await loadScheme();
  const primes = [...preset.chain, ...preset.special];
  return primes.flatMap((prime) =>
    Array(preset.keyPieces / primes.length).fill(
      KEY_PIECE_HEADER + (prime.toString(2).length * N) / 8,
    ),
  );
}

test("no pixels and no secrets cross the socket", async ({ app, page, context }) => {
  await probe(context, app.url);
  const traffic = new Traffic(page);
  const requests = [];
  context.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  await app.open({ pipeline: "identity" });

  const twins = [];
  for (const source of ["once.png", "twice.png"]) {
    await app.chooseFile(await pngFile(source, frame));
    const { result } = await app.result({ pipeline: "identity", source });
    expect(distance(result, frame)).toBe(0);
    twins.push(traffic.from("client", "ciphertext").at(-1).subarray(CIPHERTEXT_HEADER));
  }
  const seeds = await seedsOf(page);
  await page.close();

  const secrets = secretsOf(seeds.key);
  const [{ manifest }] = traffic.controls("server", "accepted");
  const { bits } = manifest.up;
  const samples = new Layout(frame, manifest.tiling, N / 2).gather(frame.data, 0);
  const everything = traffic.messages.map(({ bytes }) => bytes);

  await test.step("the socket is the only way out", () => {
    expect(traffic.sockets).toEqual([`${app.url.replace("http", "ws")}/stream`]);
    const fetched = requests.map((request) => request.replace(app.url, ""));
    expect(fetched.filter((request) => !/^GET \/assets\/[\w.-]+$/.test(request))).toEqual([
      "GET /?pipeline=identity&lane=boot",
      "GET /pipelines",
    ]);
  });

  await test.step("the client sends the protocol's messages and not a byte more", async () => {
    const controls = [
      { type: "hello", seed: [...seeds.public] },
      { type: "job", pipeline: "identity", width, height, channels: 1, lane: "boot" },
    ].map((control) => JSON.stringify(control));
    expect(traffic.controlTexts("client")).toEqual(controls);

    const ciphertexts = traffic.from("client", "ciphertext");
    const ciphertextLength = CIPHERTEXT_HEADER + Math.ceil((samples.length * bits) / 8);
    const sent = traffic.messages.filter(({ sender }) => sender === "client");
    expect(sent.map(({ kind, bytes }) => [kind, bytes.length])).toEqual([
      ...controls.map((text) => ["control", 6 + text.length]),
      ...(await keyPieceLengths()).map((length) => ["key piece", length]),
      ...ciphertexts.map(() => ["ciphertext", ciphertextLength]),
    ]);
    const counters = ciphertexts.map((message) => Number(message.readBigUInt64LE(7)));
    expect(counters).toEqual([...ciphertexts.keys()]);
  });

  await test.step("one frame sent twice gives two unrelated, uniform ciphertexts", () => {
    const [first, second] = twins.map((body) => unpack(body, bits, samples.length));
    // Under a repeated c1 the difference would be nothing but small errors.
    const difference = first.map((value, at) => (value - second[at]) & (2 ** bits - 1));
    for (const values of [first, second, difference]) {
      expect(unevenness(values, bits)).toBeLessThan(CHANCE);
      expect(Math.abs(correlation(values, samples))).toBeLessThan(CHANCE / samples.length ** 0.5);
    }
    const unmasked = Array.from(samples, (sample) => manifest.up.table[sample] >>> (32 - bits));
    expect(unevenness(unmasked, bits)).toBeGreaterThan(CHANCE);
  });

  await test.step("the recorded seed is the key's: its secret opens a reply", () => {
    const turns = openReply(traffic.from("server", "reply").at(-1), secrets.main);
    const opened = turns.map((turn) => turn - manifest.down.origin / 2 ** 32);
    const fractions = opened.map((turn) => turn - Math.floor(turn));
    expect(correlation(fractions, samples)).toBeGreaterThan(0.99);
  });

  const rgba = Uint8Array.from({ length: 4 * frame.data.length }, (_, at) =>
    at % 4 === 3 ? 255 : frame.data[at >> 2],
  );
  const forbidden = {
    ...spellBytes("pixels", frame.data),
    "pixels, RGBA": Buffer.from(rgba),
    "pixels, tiled": Buffer.from(samples),
    ...spellBytes("key seed", seeds.key),
    ...spellBytes("error seed", seeds.error),
    ...spellPolynomial("main secret", secrets.main),
    ...spellPolynomial("sparse secret", secrets.sparse),
  };

  await test.step("no message in either direction holds a pixel run or a secret", () => {
    expect(search(everything, forbidden)).toEqual([]);
  });

  await test.step("the same search finds the public seed, and whatever is planted", () => {
    const publicSeed = spellBytes("public seed", seeds.public);
    expect(search(everything, publicSeed)).toEqual(["public seed, JSON", "public seed, raw"]);

    const plants = {
      "pixels, raw": frame.data.subarray(60 * width, 61 * width),
      "pixels, tiled": samples.subarray(1000, 1000 + RUN),
      "key seed, hex": Buffer.from(seeds.key.toString("hex")),
      "error seed, base64 from 2": Buffer.from(Buffer.from([7, ...seeds.error]).toString("base64")),
      "sparse secret, raw": new Uint8Array(secrets.sparse.buffer),
    };
    const tampered = Object.values(plants).map((plant) =>
      Buffer.from(twins[0]).fill(plant, 999, 999 + plant.length),
    );
    expect(search(tampered, forbidden)).toEqual(expect.arrayContaining(Object.keys(plants)));
  });
});
