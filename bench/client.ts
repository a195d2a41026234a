import { deepStrictEqual } from "node:assert";
import { Cipher, Key, KeyPieces, Preset } from "#wasm";
import { builtInPipelines } from "../server/language/built-in.ts";
import { plan } from "../server/planner/plan.ts";
import { loadScheme } from "../server/scheme.ts";
import { SecretKey } from "../web/sdk/core.ts";
import { Codec } from "../web/sdk/session/codec.ts";
import { Terms } from "../web/sdk/session/terms.ts";
import { type Carrier, sealCarriers } from "./peers/seal.ts";
import { picture } from "./pictures.ts";
import { table, targets } from "./report.ts";
import { race } from "./timing.ts";

/** Encryption, decryption and key generation on one thread, beside node-seal. */
export async function client(): Promise<void> {
  const scheme = await loadScheme();
  const frame = picture("scene", 256, 128);
  const secret = await SecretKey.generate();
  const core: Carrier = {
    name: "veilcast/core",
    encrypt: (pixels) => secret.encrypt(pixels),
    decrypt: (bytes) => secret.decrypt(bytes),
  };
  const carriers = [...(await sealCarriers(scheme.ring.wirePrime)), core];
  const messages: Uint8Array[] = [];
  for (const { encrypt, decrypt } of carriers) {
    messages.push(await encrypt(frame.data));
    deepStrictEqual(await decrypt(messages[messages.length - 1]), frame.data);
  }

  // A connection's own steps. Their time does not depend on what the reply holds.
  const { manifest, widths } = plan(scheme, builtInPipelines[0], { ...frame, lane: "boot" });
  const key = new Key(new Preset(scheme.name));
  const terms = new Terms({ ...frame, pipeline: "identity" }, manifest, scheme.degree);
  const codec = new Codec(terms, new Cipher(key, false), [[frame.data]]);
  const message = scheme.bridge.reply(
    new BigUint64Array(2 * scheme.degree),
    0n,
    frame.data.length,
    widths.c0,
    widths.c1,
  );
  const send = (): Uint8Array => codec.encrypt(manifest.feeds[0], 0);
  const receive = (): void => codec.decrypt({ message, counter: 0n }, 0, 0);

  const encrypts = await race([
    ...carriers.map(
      ({ encrypt }) =>
        () =>
          encrypt(frame.data),
    ),
    send,
  ]);
  const decrypts = await race([
    ...carriers.map(
      ({ decrypt }, at) =>
        () =>
          decrypt(messages[at]),
    ),
    receive,
  ]);
  const sizes = [...messages, send()].map(({ length }) => length / frame.data.length);
  table(
    ["32,768 pixels", "Encrypt, ms", "Decrypt, ms", "Bytes a pixel up"],
    [...carriers.map(({ name }) => name), "veilcast, on a connection"].map((name, at) => [
      name,
      encrypts[at],
      decrypts[at],
      sizes[at],
    ]),
  );

  let keyBytes = 0;
  const [keygenMs] = await race(
    [
      () => {
        const pieces = new KeyPieces(key);
        keyBytes = 0;
        for (let index = 0; index < scheme.ring.keyPieces; index++)
          keyBytes += pieces.piece(index).length;
        pieces.free();
      },
    ],
    3,
  );
  const lead = (times: number[]): number =>
    Math.min(...times.slice(0, -2)) / Math.max(...times.slice(-2));
  targets([
    ["Encryption: node-seal's best over our worse", lead(encrypts), "at least", 8],
    ["Decryption: node-seal's best over our worse", lead(decrypts), "at least", 8],
    ["Evaluation keys, MB", keyBytes / 1e6, "at most", 135],
    ["Making them, s", keygenMs / 1000, "at most", 5],
  ]);
}
