import { Bridge, Preset } from "#wasm";
import { loadWasm } from "../web/sdk/wasm.ts";

/** A preset as the server uses it, read once from the core. */
export interface Scheme {
  name: string;
  preset: Preset;
  bridge: Bridge;
  degree: number;
  slots: number;
  wirePrime: number;
  /** The chain's primes to double precision, which is all that scales need. */
  chain: number[];
  /** The evaluation keys, by their numbers in a key set. */
  keys: { toMain: number; relinearise: number; conjugate: number; rotations: Map<number, number> };
}

const loaded = new Map<string, Scheme>();

export async function loadScheme(name = "video"): Promise<Scheme> {
  await loadWasm();
  const scheme = loaded.get(name) ?? readScheme(name);
  loaded.set(name, scheme);
  return scheme;
}

function readScheme(name: string): Scheme {
  const preset = new Preset(name);
  const rotations = new Map(Array.from(preset.rotations, (step, at) => [step, 3 + at]));
  return {
    name,
    preset,
    bridge: new Bridge(preset),
    degree: preset.degree,
    slots: preset.degree / 2,
    wirePrime: Number(preset.wirePrime),
    chain: Array.from(preset.chain, Number),
    keys: { toMain: 0, relinearise: 1, conjugate: 2, rotations },
  };
}

/** The bytes of a typed array, not copied. */
export function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

/** A copy of `bytes` that is aligned for any typed array. */
export function aligned(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}
