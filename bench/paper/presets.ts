import { deepStrictEqual } from "node:assert";
import { Cipher, Key, Preset, PublicCipher } from "#wasm";
import { LiveSum } from "#wasm-server";
import { pipeline } from "../../server/language/pipeline.ts";
import { plan } from "../../server/planner/plan.ts";
import { loadScheme, type PresetName } from "../../server/scheme.ts";
import { decryptInWasm } from "../../web/sdk/session/work.ts";
import { pieces, totalLength } from "../pieces.ts";
import type { Contender } from "./contender.ts";

/** Each byte in the middle of its 256th of a turn. */
const TABLE = Uint32Array.from({ length: 256 }, (_, byte) => (byte + 0.5) * 2 ** 24);

/**
 * A preset at the widths that the planner gives `identity` on the boot lane. The live lane carries
 * the round trip, since it does the same client arithmetic and needs no bootstrap to check.
 */
export async function preset(
  name: PresetName,
  publicKey: boolean,
  values: Uint8Array,
): Promise<Contender> {
  const scheme = await loadScheme(name);
  const { ring, degree } = scheme;
  const identity = pipeline("identity", (frame) => frame, { preset: name });
  const request = {
    width: 256,
    height: degree / 256,
    channels: 1,
    lane: "boot",
    publicKey,
  } as const;
  const { widths, manifest } = plan(scheme, identity, request);
  const { bits, c1Bits = 0 } = manifest;
  const key = new Key(new Preset(name));
  const [cipher, camera] = [new Cipher(key, true), new PublicCipher(key.publicKey(), true)];

  /** What a server makes of the message with this number. */
  function echo(message: Uint8Array, number: number): Uint8Array {
    const counter = BigInt(number);
    const [c0, c1] = publicKey
      ? [ring.publicC0(message, counter, degree, bits, c1Bits), ring.publicLiveC1(message)]
      : [ring.c0(message, counter, degree, bits), ring.liveC1(ring.seedOf(message), counter)];
    const sum = new LiveSum(ring);
    sum.add(Uint32Array.from([...c0, ...c1]), Uint32Array.of(0), Int32Array.of(1));
    return sum.reply(0n, degree, widths.c0, widths.c1);
  }

  const parts = pieces(values, degree);
  const encrypt = () =>
    parts.map((part) =>
      publicKey ? camera.encrypt(part, TABLE, bits, c1Bits) : cipher.encrypt(part, TABLE, bits),
    );
  const messages = encrypt();
  const replies = messages.map(echo);
  const opening = { counter: 0n, count: degree, origin: 0, scale: { span: 256, low: 0 } };
  const decrypt = () => replies.map((message) => decryptInWasm(cipher, { ...opening, message }));
  deepStrictEqual(decrypt(), parts, `${name} lost values.`);
  const [bytesUp, bytesDown] = [messages, replies].map(totalLength);
  const label = `Veilcast ${name}${publicKey ? ", public key" : ""}`;
  return { name: label, encrypt, decrypt, bytesUp, bytesDown };
}
