import { expect } from "@playwright/test";
import { picture } from "../bench/pictures.ts";
import { loadScheme } from "../dist/server/scheme.js";
import { N, openReply, secretsOf, unpack } from "../server/testing/reference.ts";
import { DEFAULT_SIZE } from "../web/app/settings.ts";
import { Layout } from "../web/sdk/protocol/layout.ts";
import { rgbaFromFrame } from "../web/sdk/sources/samples.ts";
import { pngFile } from "./support/app.ts";
import { distance } from "./support/compare.ts";
import { test } from "./support/fixtures.ts";
import { probe, seedsOf } from "./support/probes.ts";
import { RUN, search } from "./support/search.ts";
import { spellBytes, spellPolynomial } from "./support/spellings.ts";
import { correlation, unevenness } from "./support/statistics.ts";
import { Traffic } from "./support/traffic.ts";

const { width, height } = DEFAULT_SIZE;

const KEY_PIECE_HEADER = 41;
const CIPHERTEXT_HEADER = 52;
/** In standard deviations. Chance passes it less than once in a million runs. */
const CHANCE = 6.5;

/** Nine keys have a piece for each prime and digit, as wide as its prime; the tenth has two. */
async function keyPieceLengths() {
  const { chain, special, digits } = (await loadScheme("video")).ring;
  const primes = [...chain, ...special].flatMap((prime) => Array(9 * digits).fill(prime));
  return [...primes, chain[0], special[0]].map(
    (prime) => KEY_PIECE_HEADER + (prime.toString(2).length * N) / 8,
  );
}

const LANES = {
  live: {
    channels: 3,
    keyLengths: () => [],
    open: (reply, { sparse }) => openReply(reply, sparse, (at) => at),
  },
  boot: {
    channels: 1,
    keyLengths: keyPieceLengths,
    open: (reply, { main }) => openReply(reply, main),
  },
};

for (const lane of Object.keys(LANES)) {
  test(`no pixels and no secrets cross the socket on the ${lane} lane`, ({ app, page, context }) =>
    checkSecrecy(lane, app, page, context));
}

async function checkSecrecy(lane, app, page, context) {
  const { channels, keyLengths, open } = LANES[lane];
  const frame = picture("scene", width, height, channels);
  await probe(context, app.url);
  const traffic = new Traffic(page);
  const requests = [];
  context.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  await app.open({ pipeline: "identity", lane });

  const firstCiphertexts = [];
  for (const source of ["once.png", "twice.png"]) {
    await app.chooseFile(await pngFile(source, frame));
    const { result } = await app.result({ pipeline: "identity", lane, source });
    expect(distance(result, frame)).toBe(0);
    // At this size, each channel fills one ciphertext.
    firstCiphertexts.push(traffic.from("client", "ciphertext").at(-channels));
  }
  const twins = firstCiphertexts.map((message) => message.subarray(CIPHERTEXT_HEADER));
  const seeds = await seedsOf(page);
  await page.close();

  const secrets = secretsOf(seeds.key);
  const [{ manifest }] = traffic.controls("server", "accepted");
  const { bits, feeds, result } = manifest;
  const layout = Layout.of(manifest, frame, 1, N);
  const samples = layout.gather([frame.data], 0, 0, new Uint8Array(layout.samples(0)));
  const everything = traffic.messages.map(({ bytes }) => bytes);

  await test.step("the socket is the only way out", () => {
    expect(traffic.sockets).toEqual([`${app.url.replace("http", "ws")}/stream`]);
    const fetched = requests.map((request) => request.replace(app.url, ""));
    expect(fetched.filter((request) => !/^GET \/assets\/[\w.-]+$/.test(request))).toEqual([
      `GET /?pipeline=identity&lane=${lane}`,
      "GET /pipelines",
      "GET /engines",
    ]);
  });

  await test.step("the client sends the protocol's messages and not a byte more", async () => {
    const announced =
      lane === "boot" ? [{ type: "seed", preset: "video", seed: [...seeds.public] }] : [];
    const controls = [
      { type: "job", pipeline: "identity", width, height, lane, channels },
      ...announced,
      { type: "frames", count: 1 },
    ].map((control) => JSON.stringify(control));
    expect([...new Set(traffic.controlTexts("client"))]).toEqual(controls);
    expect(traffic.controls("client", "seed")).toEqual(announced);

    const tiles = Array.from({ length: layout.tiles }, (_, tile) => [
      "ciphertext",
      CIPHERTEXT_HEADER + Math.ceil((layout.samples(tile) * bits) / 8),
    ]);
    const sent = traffic.messages.filter(
      ({ sender, kind }) => sender === "client" && kind !== "control",
    );
    expect(sent.map(({ kind, bytes }) => [kind, bytes.length])).toEqual([
      ...(await keyLengths()).map((length) => ["key piece", length]),
      ...traffic.controls("client", "frames").flatMap(() => tiles),
    ]);
    const ciphertexts = traffic.from("client", "ciphertext");
    const c1s = ciphertexts.map(
      (message) => message.toString("hex", 7, 15) + message.toString("hex", 20, 52),
    );
    expect(new Set(c1s).size).toBe(ciphertexts.length);
  });

  await test.step("one frame sent twice gives two unrelated, uniform ciphertexts", () => {
    const [first, second] = twins.map((body) => unpack(body, bits, samples.length));
    // Under a repeated c1 the difference would be nothing but small errors.
    const difference = first.map((value, at) => (value - second[at]) & (2 ** bits - 1));
    for (const values of [first, second, difference]) {
      expect(unevenness(values, bits)).toBeLessThan(CHANCE);
      expect(Math.abs(correlation(values, samples))).toBeLessThan(CHANCE / samples.length ** 0.5);
    }
    const unmasked = Array.from(
      samples,
      (sample) => feeds[0].encoding.table[sample] >>> (32 - bits),
    );
    expect(unevenness(unmasked, bits)).toBeGreaterThan(CHANCE);
  });

  await test.step("the recorded seed is the key's: its secret opens a reply", () => {
    const turns = open(traffic.from("server", "reply").at(-channels), secrets);
    const opened = turns.map((turn) => turn + result.decodings[0].origin / 2 ** 32);
    const fractions = opened.map((turn) => turn - Math.floor(turn));
    expect(correlation(fractions, samples)).toBeGreaterThan(0.99);
  });

  const forbidden = {
    ...spellBytes("pixels", frame.data),
    "pixels, RGBA": Buffer.from(rgbaFromFrame(frame)),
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
    expect(search(everything, publicSeed)).toContain("public seed, raw");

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
}
