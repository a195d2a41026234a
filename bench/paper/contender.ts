/** The values that every row carries: one ciphertext's worth at the paper's N. */
export const VALUES = 2 ** 16;

/** A client whose round trip has been checked, ready to be timed. */
export interface Contender {
  name: string;
  encrypt(): unknown;
  decrypt(): unknown;
  bytesUp: number;
  bytesDown: number;
}

/** A contender's times in milliseconds, and its sizes. */
export interface Measured extends Omit<Contender, "encrypt" | "decrypt"> {
  encryptMs: number;
  decryptMs: number;
}
