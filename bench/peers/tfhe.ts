import type * as Tfhe from "node-tfhe";
import { checkRoundTrip, type Entrant, perPixel } from "../client/entrant.ts";

/** The part of TFHE-rs that its Node and browser packages share. */
export type TfheModule = typeof Tfhe;

/** Larger frames are scaled from this many pixels. */
export const TFHE_PIXELS = 2 ** 15;
/** Only a server key can unpack a list, at seconds a pixel. So one alone goes there and back. */
const PROBE = Uint8Array.of(201);
const DECRYPTIONS = 256;

/** TFHE-rs on its default parameters. A packed compact list is its quickest way in, by far. */
export function tfheEntrant(name: string, tfhe: TfheModule): Entrant {
  const secret = tfhe.TfheClientKey.generate(tfhe.TfheConfigBuilder.default().build());
  const publicKey = tfhe.TfheCompactPublicKey.new(secret);
  const limit = 1n << 30n;

  function encrypt(pixels: Uint8Array): Uint8Array {
    const builder = tfhe.CompactCiphertextList.builder(publicKey);
    for (const pixel of pixels) builder.push_u8(pixel);
    const list = builder.build_packed();
    const bytes = list.safe_serialize(limit);
    builder.free();
    list.free();
    return bytes;
  }

  tfhe.set_server_key(tfhe.TfheServerKey.new(secret));
  const unpacked = tfhe.CompactCiphertextList.safe_deserialize(encrypt(PROBE), limit).expand();
  const result = unpacked.get_uint8(0);
  checkRoundTrip([result.decrypt(secret)], PROBE);

  return {
    name: `${name}, packed list, public key`,
    ours: false,
    publicKey: true,
    async ready({ data }) {
      const pixels = data.subarray(0, TFHE_PIXELS);
      return {
        encrypt: perPixel(pixels.length, () => encrypt(pixels)),
        // In its favour, a result is already parsed and in the cache.
        decrypt: perPixel(DECRYPTIONS, () => {
          for (let at = 0; at < DECRYPTIONS; at++) result.decrypt(secret);
        }),
        bytesPerPixel: encrypt(pixels).length / pixels.length,
      };
    },
  };
}
