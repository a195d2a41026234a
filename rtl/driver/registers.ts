/** The register map of `docs/rtl.md`. */

export const REGISTER = {
  id: 0x000,
  build: 0x004,
  status: 0x008,
  error: 0x00c,
  command: 0x010,
  samples: 0x014,
  bits: 0x018,
  origin: 0x01c,
  range: 0x020,
  firstCounter: 0x028,
  counter: 0x030,
  encryptCycles: 0x038,
  decryptCycles: 0x03c,
  keySeed: 0x040,
  publicSeed: 0x060,
  errorSeed: 0x080,
  table: 0x400,
} as const;

export const COMMAND = {
  wipe: 1,
  loadEncryptKey: 2,
  loadDecryptKey: 3,
  loadPublicKey: 4,
  startSeries: 5,
  startPublicSeries: 6,
  encrypt: 7,
  encryptPublic: 8,
  decrypt: 9,
} as const;

/** Added to a command. */
export const FLAG = { live: 1 << 8, turns: 1 << 9 } as const;

/** What `ERROR` can hold, by its code. */
export const ERRORS = [
  "NONE",
  "ADDRESS",
  "COMMAND",
  "BUSY",
  "NO_KEY",
  "NO_SERIES",
  "NO_TABLE",
  "RANGE",
  "COUNTER",
] as const;

const KEYS = ["none", "sparse", "main", "public"] as const;
const SERIES = ["none", "secret", "public"] as const;

export type Unit = "encryptor" | "decryptor";

export interface UnitStatus {
  busy: boolean;
  key: (typeof KEYS)[number];
}

export interface Status extends Record<Unit, UnitStatus> {
  series: (typeof SERIES)[number];
  hasTable: boolean;
  /** Whether the last public key had a residue of q or more. */
  badPublicKey: boolean;
}

export interface Build {
  preset: number;
  degree: number;
  primeBits: number;
  encrypts: boolean;
  decrypts: boolean;
  duplex: boolean;
}

const field = (word: number, low: number, bits: number): number => (word >>> low) % 2 ** bits;
const flag = (word: number, bit: number): boolean => field(word, bit, 1) === 1;

export function statusOf(word: number): Status {
  const [encryptor, decryptor] = [0, 1].map((unit) => ({
    busy: flag(word, unit),
    key: KEYS[field(word, 2 + 2 * unit, 2)],
  }));
  return {
    encryptor,
    decryptor,
    series: SERIES[field(word, 6, 2)],
    hasTable: flag(word, 8),
    badPublicKey: flag(word, 9),
  };
}

export function buildOf(word: number): Build {
  return {
    preset: field(word, 0, 8),
    degree: 2 ** field(word, 8, 8),
    primeBits: field(word, 16, 8),
    encrypts: flag(word, 24),
    decrypts: flag(word, 25),
    duplex: flag(word, 26),
  };
}
