import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { Preset } from "#wasm";
import instantiate, { Bridge, Ring } from "#wasm-server";
import { loadWasm } from "../web/sdk/wasm.ts";

export const presetNames = ["video", "deep"] as const;
export type PresetName = (typeof presetNames)[number];

/** A preset as the server uses it, read once from the core. */
export class Scheme {
  readonly name: PresetName;
  readonly ring: Ring;
  readonly degree: number;
  readonly slots: number;
  /** The chain's primes to double precision, which is all that scales need. */
  readonly chain: number[];
  /** The evaluation keys, by their numbers in a key set. */
  readonly keys: {
    toMain: number;
    relinearise: number;
    conjugate: number;
    rotations: Map<number, number>;
  };
  /** In all the pieces of a key set. */
  readonly keyBytes: number;
  #bridge: Bridge | undefined;

  constructor(name: PresetName) {
    this.name = name;
    this.ring = new Ring(name);
    this.degree = this.ring.degree;
    this.keyBytes = new Preset(name).keyBytes(0);
    this.slots = this.degree / 2;
    this.chain = Array.from(this.ring.chain, Number);
    const rotations = new Map(Array.from(this.ring.rotations, (step, at) => [step, 3 + at]));
    this.keys = { toMain: 0, relinearise: 1, conjugate: 2, rotations };
  }

  /** Its tables take a while to build, and the live lane needs none of them. */
  get bridge(): Bridge {
    this.#bridge ??= new Bridge(this.ring);
    return this.#bridge;
  }

  /** The size of a ciphertext in an engine. */
  bytesAt(limbs: number): number {
    return 2 * limbs * this.degree * BigUint64Array.BYTES_PER_ELEMENT;
  }
}

const loaded = new Map<PresetName, Scheme>();
let loading: Promise<unknown> | undefined;

export async function loadScheme(name: PresetName = "video"): Promise<Scheme> {
  const glue = createRequire(import.meta.url).resolve("#wasm-server");
  loading ??= instantiate({ module_or_path: readFile(glue.replace(/\.js$/, "_bg.wasm")) });
  await Promise.all([loading, loadWasm()]);
  const scheme = loaded.get(name) ?? new Scheme(name);
  loaded.set(name, scheme);
  return scheme;
}

/** The bytes of a typed array, not copied. */
export function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

/** A copy of `bytes` that is aligned for any typed array. */
export function aligned(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}
