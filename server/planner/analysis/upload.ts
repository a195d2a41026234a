/** The error with which a frame arrives. */
import type { Scheme } from "../../scheme.ts";
import { Noise } from "./noise.ts";

const ERROR_VARIANCE = 21 / 2;
/** A sent c1's rounding is multiplied by the secret, so it keeps this many bits more than c0. */
const EXTRA_C1_BITS = 4;

/** The bits kept of c1 under a public key, beside `up` bits of c0. */
export function publicC1Bits({ ring }: Scheme, up: number): number {
  return Math.min(ring.finestRounding, up + EXTRA_C1_BITS);
}

/** For a feed in which one turn stands for `span`. */
export function uploadNoise(
  { ring, degree }: Scheme,
  publicKey: boolean,
  feed: number,
  span: number,
): Noise {
  // Under a public key, its own error meets a ternary that is half zeros, and c1's meets the secret.
  const errors = publicKey ? degree / 2 + ring.sparseWeight + 1 : 1;
  const deviation = Math.sqrt(errors * ERROR_VARIANCE) / Number(ring.wirePrime);
  const c1 = publicKey ? Math.sqrt(ring.sparseWeight / 12) : 0;
  return Noise.sum([
    Noise.of(`upload ${feed}`, "upload", span),
    Noise.of(`upload c1 ${feed}`, "uploadC1", (span * c1) / 2 ** EXTRA_C1_BITS),
    Noise.of(
      `error ${feed}`,
      "gaussian",
      span * Math.hypot(deviation, c1 / 2 ** ring.finestRounding),
    ),
  ]);
}
