import type { Cipher, Key, KeyPieces, PublicCipher } from "#wasm";
import type { GpuCipher, GpuKeyPieces, GpuPublicCipher } from "#wasm-gpu";
import {
  type Delegate,
  encryptInWasm,
  type Opening,
  type Plain,
  type Widths,
} from "../session/work.ts";
import type { Lane } from "../types.ts";
import type { Accelerator } from "./accelerator.ts";
import type { Gpu } from "./device.ts";

/** A key, and the GPU that may work with it. */
export interface Keyed {
  accelerator: Accelerator;
  key: Key;
  preset: string;
  degree: number;
}

/** Key pieces in one batch, which is about 12 MB of `video`'s. */
export const KEY_BATCH = 64;

/**
 * The coefficients of replies that go up together. Their time is spent in copies, which are nearly
 * three times as quick for a run that stays in cache, and the GPU works on one while the next goes.
 */
const REPLY_RUN = 2 ** 19;

/** Does a cipher's batches on the GPU. Whatever it leaves undone is for Wasm. */
export class Offload implements Delegate {
  readonly accelerator: Accelerator;
  readonly #coefficients: number;
  readonly #sender: Cipher | PublicCipher;
  readonly #makeSender: (gpu: Gpu) => Promise<GpuCipher | GpuPublicCipher>;
  readonly #makeReceiver: (gpu: Gpu) => Promise<GpuCipher>;
  #trusted = false;

  /** `sender` keeps the series. It is the key's own cipher unless `isPublic`. */
  constructor(keyed: Keyed, lane: Lane, sender: Cipher | PublicCipher, isPublic = false) {
    const [{ accelerator, key, preset, degree }, live] = [keyed, lane === "live"];
    this.#coefficients = degree * (isPublic ? 2 : 1);
    this.accelerator = accelerator;
    this.#sender = sender;
    this.#makeReceiver = ({ device }) =>
      lending(key.seed(), (seed) => device.cipher(preset, seed, live));
    this.#makeSender = isPublic
      ? ({ device }) => device.publicCipher(key.publicKey(), live)
      : this.#makeReceiver;
  }

  takes(ciphertexts: number): boolean {
    return this.accelerator.takes(ciphertexts);
  }

  noteTime(ciphertexts: number, ms: number): void {
    this.accelerator.noteWasm(ciphertexts, ms);
  }

  /** Cuts a batch into parts of even size that the GPU can take. */
  parts<T>(batch: readonly T[], capacity = this.accelerator.capacity): T[][] {
    const count = Math.ceil((batch.length * this.#coefficients) / capacity);
    const edge = (part: number): number => Math.ceil((part * batch.length) / count);
    return Array.from({ length: count }, (_, part) => batch.slice(edge(part), edge(part + 1)));
  }

  /**
   * The messages for all of `plains`, or for only the first few if the GPU fails. The cipher has
   * spent exactly their counters. Nothing else may encrypt with it meanwhile.
   */
  async encrypt(plains: readonly Plain[], widths: Widths): Promise<Uint8Array[]> {
    const done: Uint8Array[] = [];
    await this.accelerator.attempt(this.#makeSender, async (twin, { kernels }) => {
      const batch = new kernels.Plains();
      for (const plain of plains) {
        if ("turns" in plain) batch.addTurns(plain.turns);
        else batch.addSamples(plain.samples, plain.table);
      }
      const messages = await lending(this.#sender.position(), (position) =>
        twin.encrypt(position, batch, ...widths),
      );
      if (!this.#trusted) {
        done.push(encryptInWasm(this.#sender, plains[0], widths));
        mustMatch(messages[0], done[0]);
        this.#trusted = true;
      }
      this.#sender.skip(messages.length - done.length);
      done.push(...messages.slice(done.length));
    });
    return done;
  }

  /** Each opening's values, or none if the GPU fails. */
  async decrypt(openings: readonly Opening[]): Promise<(Uint8Array | Uint32Array)[]> {
    const results = await this.accelerator.attempt(this.#makeReceiver, (twin, { kernels }) =>
      Promise.all(
        this.parts(openings, REPLY_RUN).map(async (run) => {
          const batch = new kernels.Replies();
          for (const { message, counter, count, origin, scale } of run) {
            if (scale) batch.addBytes(message, counter, count, origin, scale.span, scale.low);
            else batch.addTurns(message, counter, count, origin);
          }
          return twin.decrypt(batch);
        }),
      ),
    );
    return (results ?? [])
      .flat()
      .map((bytes, at) => (openings[at].scale ? bytes : new Uint32Array(bytes.buffer)));
  }
}

/** A key set's pieces in order: from the GPU while there is one that suits, and else from Wasm. */
export async function* keyPieces(
  { accelerator, key, preset }: Keyed,
  inWasm: KeyPieces,
  count: number,
  start = 0,
): AsyncGenerator<Uint8Array> {
  const make = ({ device }: Gpu): Promise<GpuKeyPieces> =>
    lending(key.seed(), (seed) => device.keyPieces(preset, seed));
  let trusted = false;
  try {
    for (let first = start; first < count; first += KEY_BATCH) {
      const end = Math.min(count, first + KEY_BATCH);
      const onGpu = async (twin: GpuKeyPieces): Promise<Uint8Array[]> => {
        const pieces = await twin.pieces(first, end);
        if (!trusted) mustMatch(pieces[0], inWasm.piece(first));
        trusted = true;
        return pieces;
      };
      const ready = accelerator.takes(KEY_BATCH) ? await accelerator.attempt(make, onGpu) : [];
      for (let index = first; index < end; index++)
        yield ready?.[index - first] ?? inWasm.piece(index);
    }
  } finally {
    accelerator.evict(make);
  }
}

/** Wipes JavaScript's copy of a secret once `use` has taken its own. */
function lending<T>(secret: Uint8Array, use: (secret: Uint8Array) => T): T {
  try {
    return use(secret);
  } finally {
    secret.fill(0);
  }
}

/** A driver that miscompiled a kernel could leave out a mask, so its first bytes are checked. */
function mustMatch(found: Uint8Array, expected: Uint8Array): void {
  if (found.length !== expected.length || found.some((byte, at) => byte !== expected[at]))
    throw new Error("The GPU's result differs from Wasm's.");
}
