import SEAL from "node-seal";

/** One way to carry pixels, from bytes to bytes in both directions. */
export interface Carrier {
  name: string;
  encrypt(pixels: Uint8Array): Uint8Array | Promise<Uint8Array>;
  decrypt(bytes: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

const DEGREE = 2 ** 15;

/** node-seal at N = 2^15 under one prime, with a secret key and no compression, in every mode. */
export async function sealCarriers(prime: bigint): Promise<Carrier[]> {
  const seal = await SEAL();
  const raw = seal.ComprModeType.none;

  function carrier(
    scheme: "bfv" | "bgv",
    packing: "slots" | "coefficients",
    seeded: boolean,
  ): Carrier {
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
      for (let at = 0; at < DEGREE; at++) bytes[start + 8 * at] = pixels[at];
      if (encoder) encoder.encode(words, plain);
      else plain.loadFromArray(context, saved);
    }

    function decode(): Uint8Array {
      const [bytes, start] = encoder
        ? [new Uint8Array(encoder.decodeBigUint64(plain).buffer), 0]
        : [plain.saveToArray(raw), header];
      const pixels = new Uint8Array(DEGREE);
      for (let at = 0; at < DEGREE; at++) pixels[at] = bytes[start + 8 * at];
      return pixels;
    }

    function encryptPlain(): Uint8Array {
      if (!seeded) {
        encryptor.encryptSymmetric(plain, cipher);
        return cipher.saveToArray(raw);
      }
      const short = encryptor.encryptSymmetricSerializable(plain);
      const bytes = short.saveToArray(raw);
      short.delete();
      return bytes;
    }

    return {
      name: `node-seal ${scheme.toUpperCase()}, ${packing}${seeded ? ", seeded" : ""}`,
      encrypt(pixels) {
        encode(pixels);
        return encryptPlain();
      },
      decrypt(bytes) {
        cipher.loadFromArray(context, bytes);
        decryptor.decrypt(cipher, plain);
        return decode();
      },
    };
  }

  return (["bfv", "bgv"] as const).flatMap((scheme) =>
    (["slots", "coefficients"] as const).flatMap((packing) =>
      [true, false].map((seeded) => carrier(scheme, packing, seeded)),
    ),
  );
}
