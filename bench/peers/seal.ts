import SEAL from "node-seal";
import { carrying, type Entrant } from "../client/entrant.ts";
import { pieces } from "../pieces.ts";

const DEGREE = 2 ** 15;
/** Larger frames are scaled from this many pixels. */
export const SEAL_PIXELS = 10 * DEGREE;

/** node-seal at N = 2^15 under one prime, with no compression, in every mode. */
export async function sealEntrants(prime: bigint): Promise<Entrant[]> {
  const seal = await SEAL();
  const raw = seal.ComprModeType.none;

  function entrant(
    scheme: "bfv" | "bgv",
    packing: "slots" | "coefficients",
    mode: "seeded" | "secret key" | "public key",
  ): Entrant {
    const parameters = new seal.EncryptionParameters(seal.SchemeType[scheme]);
    parameters.setPolyModulusDegree(DEGREE);
    parameters.setCoeffModulus(seal.vecFromArrayModulus([new seal.Modulus(prime)]));
    parameters.setPlainModulus(new seal.Modulus(packing === "slots" ? 65537n : 257n));
    const context = new seal.SEALContext(parameters, false, seal.SecLevelType.tc128);
    const keys = new seal.KeyGenerator(context);
    const encryptor = new seal.Encryptor(context, keys.createPublicKey(), keys.secretKey());
    const decryptor = new seal.Decryptor(context, keys.secretKey());
    const [plain, cipher] = [new seal.Plaintext(DEGREE), new seal.Ciphertext()];
    const encoder = packing === "slots" ? new seal.BatchEncoder(context) : undefined;
    // Coefficients can be reached only through a saved plaintext, whose last bytes they are.
    const saved: Uint8Array = plain.saveToArray(raw);
    const header = saved.length - 8 * DEGREE;
    const words = new BigUint64Array(DEGREE);

    const wordBytes = new Uint8Array(words.buffer);

    function encode(pixels: Uint8Array): void {
      const [bytes, start] = encoder ? [wordBytes, 0] : [saved, header];
      for (let at = 0; at < pixels.length; at++) bytes[start + 8 * at] = pixels[at];
      if (encoder) encoder.encode(words, plain);
      else plain.loadFromArray(context, saved);
    }

    function decode(pixels: Uint8Array): void {
      const [bytes, start] = encoder
        ? [new Uint8Array(encoder.decodeBigUint64(plain).buffer), 0]
        : [plain.saveToArray(raw), header];
      for (let at = 0; at < pixels.length; at++) pixels[at] = bytes[start + 8 * at];
    }

    function encryptPlain(): Uint8Array {
      if (mode !== "seeded") {
        encryptor[mode === "public key" ? "encrypt" : "encryptSymmetric"](plain, cipher);
        return cipher.saveToArray(raw);
      }
      const short = encryptor.encryptSymmetricSerializable(plain);
      const bytes = short.saveToArray(raw);
      short.delete();
      return bytes;
    }

    const ready = carrying(
      (pixels) =>
        pieces(pixels, DEGREE).map((part) => {
          encode(part);
          return encryptPlain();
        }),
      (messages, count) => {
        const pixels = new Uint8Array(count);
        for (const [at, part] of pieces(pixels, DEGREE).entries()) {
          cipher.loadFromArray(context, messages[at]);
          decryptor.decrypt(cipher, plain);
          decode(part);
        }
        return pixels;
      },
      SEAL_PIXELS,
    );
    const name = `node-seal ${scheme.toUpperCase()}, ${packing}, ${mode}`;
    return { name, ours: false, publicKey: mode === "public key", ready };
  }

  return (["bfv", "bgv"] as const).flatMap((scheme) =>
    (["slots", "coefficients"] as const).flatMap((packing) =>
      (["seeded", "secret key", "public key"] as const).map((mode) =>
        entrant(scheme, packing, mode),
      ),
    ),
  );
}
