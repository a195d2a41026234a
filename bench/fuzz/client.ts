/** The client's side: what a server says, and links. */
import assert from "node:assert/strict";
import { Cipher, Key, Preset, PublicCipher } from "#wasm";
import { decodeControl, kindOf, ServerControl } from "../../web/sdk/protocol/control.ts";
import { MAX_SAMPLES } from "../../web/sdk/protocol/limits.ts";
import { Codec } from "../../web/sdk/session/codec.ts";
import type { Terms } from "../../web/sdk/session/terms.ts";
import { readLink } from "../../web/sdk/streams/link.ts";
import { keptCatalogue } from "./catalogue.ts";
import type { Dice } from "./dice.ts";
import { termsOf } from "./judge.ts";
import { isWhole, KIND, reply } from "./messages.ts";
import { mutateMessage, mutateText } from "./mutate.ts";
import { JOBS } from "./scenes.ts";
import { type Run, refusalOf, type Tally, tryEach } from "./tally.ts";

const NOTICES: ServerControl[] = [
  { type: "refused", code: "busy", message: "No room." },
  { type: "keys", pieces: 3 },
  { type: "progress", batch: 0, done: 0.5 },
  { type: "cost", prepareMs: 1, finishMs: 2 },
];
/** Encrypting and decrypting cost transforms, so only one in this many accepted jobs goes on to them. */
const USED = 8;

export async function fuzzControls(run: Run): Promise<Tally> {
  const catalogue = await keptCatalogue();
  const jobs = [...Object.values(JOBS), { ...JOBS.boot, width: 300, height: 200, channels: 3 }];
  const acceptances = jobs.map((job): ServerControl => {
    const { manifest, shape } = catalogue.plan(job);
    return { type: "accepted", manifest, shape, engine: "any", window: 4 };
  });
  const ciphers = new Map(
    ["video", "deep"].map((name) => {
      const key = new Key(new Preset(name));
      return [name, [new Cipher(key, true), new PublicCipher(key.publicKey(), true)] as const];
    }),
  );
  return tryEach("Client: controls, manifests, replies", run, (dice) => {
    const message = mutateMessage(dice.pick(dice.oneIn(8) ? NOTICES : acceptances), dice);
    try {
      kindOf(message);
      const control = decodeControl(ServerControl, message);
      if ("message" in control) assert.doesNotMatch(control.message, /\p{Cc}/u);
      if (control.type !== "accepted") return "notice";
      const terms = termsOf(control);
      checkCost(terms);
      const { width, height, channels } = terms.job;
      if (width * height * channels > 2 ** 18 || !dice.oneIn(USED)) return "accepted";
      exchange(terms, ...(ciphers.get(terms.manifest.preset) as [Cipher, PublicCipher]), dice);
      return "used";
    } catch (error) {
      return refusalOf(error);
    }
  });
}

/** No manifest may cost more than `docs/security.md` says. */
function checkCost(terms: Terms): void {
  const { job, manifest, result, degree } = terms;
  const [layout, frames] = [
    terms.layout(manifest.batch),
    manifest.batch + manifest.tiling.window.history,
  ];
  assert(layout.tiles <= 32 * Math.ceil((job.width * job.height * job.channels * frames) / degree));
  assert(result.width * result.height * result.channels <= 4 * MAX_SAMPLES);
  for (let tile = 0; tile < layout.tiles; tile++)
    assert(layout.samples(tile) >= 1 && layout.samples(tile) <= degree, "A tile has no size.");
}

/** One tile goes up, and a reply to it comes down, whole or damaged. */
function exchange(terms: Terms, cipher: Cipher, publicCipher: PublicCipher, dice: Dice): void {
  const { job, manifest } = terms;
  const data = new Uint8Array(job.width * job.height * job.channels).fill(7);
  const inputs = Array.from({ length: manifest.inputs }, () => [data]);
  const codec = new Codec(terms, cipher, inputs, 1);
  const tile = dice.below(codec.layout.tiles);
  for (const feed of manifest.feeds.slice(-1)) {
    const plain = codec.plain(feed, tile);
    if ("samples" in plain)
      assert(
        plain.samples.every((sample) => sample === 7),
        "It read past the frame.",
      );
    const sent = codec.encrypt(feed, tile, job.publicKey ? publicCipher : undefined);
    assert(isWhole(sent, KIND.ciphertext, KIND.public));
  }
  const index = dice.below(manifest.result.decodings.length);
  const { count } = codec.opening({ message: data, counter: 0n }, tile, index);
  const whole = reply(manifest.preset, Math.max(1, count));
  const message = dice.oneIn(2) ? whole : mutateMessage(whole, dice);
  codec.decrypt({ message, counter: 0n }, tile, index);
  assert(isWhole(message, KIND.reply), "A malformed reply was decrypted.");
}

const CAMERA = `camera=${"0a".repeat(20)}.${"f9".repeat(20)}`;
const LINKS = [
  `http://127.0.0.1:8080/#${CAMERA}&stream=door`,
  `https://example.org/page/index.html?a=1#stream=caf%C3%A9&${CAMERA}&server=wss://[::1]:9/v/stream`,
];

/** Links are only read: nothing connects to what they name. */
export function fuzzLinks(run: Run): Promise<Tally> {
  return tryEach("Client: links", run, (dice) => {
    const once = mutateText(dice.pick(LINKS), dice);
    try {
      const link = readLink(dice.oneIn(2) ? once : mutateText(once, dice));
      const camera = `${link.grant}.${link.fingerprint}`;
      assert.match(`${camera} ${link.stream}`, /^[0-9a-f]{40}\.[0-9a-f]{40} \P{Cc}{0,100}$/u);
      assert.match(link.server, /^https?:\/\/[^/?#@]+\/([^?#]*\/)?$/);
      return "accepted";
    } catch (error) {
      return refusalOf(error);
    }
  });
}
