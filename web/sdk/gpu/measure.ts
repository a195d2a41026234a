import { Cipher, Key, Preset } from "#wasm";
import type { Gpu } from "./device.ts";

/** Milliseconds for one ciphertext in Wasm, and for a batch of one and of `MANY` on the GPU. */
export interface Timings {
  wasm: number;
  one: number;
  many: number;
}

export const MANY = 16;
/** The GPU must be this much quicker, so that noise does not choose it. */
const MARGIN = 1.25;
const ROUNDS = 3;
const BITS = 12;

/** The fewest ciphertexts that the GPU does sooner than Wasm, which may be infinite. */
export function breakEven({ wasm, one, many }: Timings): number {
  const each = Math.max(0, (many - one) / (MANY - 1));
  const gain = wasm / MARGIN - each;
  return gain > 0 ? Math.max(1, Math.ceil((one - each) / gain)) : Number.POSITIVE_INFINITY;
}

/** Times both backends on blank frames, under a key made for this. Nothing is sent. */
export async function measureBreakEven({ device, kernels }: Gpu): Promise<number> {
  const preset = new Preset("video");
  const key = new Key(preset);
  const [cipher, twin] = [new Cipher(key, true), await device.cipher("video", key.seed(), true)];
  const [samples, table] = [new Uint8Array(preset.degree), new Uint32Array(256)];
  const onGpu = (count: number) => (): Promise<unknown> => {
    const plains = new kernels.Plains();
    for (let at = 0; at < count; at++) plains.addSamples(samples, table);
    return twin.encrypt(cipher.position(), plains, BITS);
  };
  try {
    const inWasm = (): void => {
      for (let at = 0; at < MANY; at++) cipher.encrypt(samples, table, BITS);
    };
    const [many, one] = [await quickest(onGpu(MANY)), await quickest(onGpu(1))];
    return breakEven({ wasm: (await quickest(inWasm)) / MANY, one, many });
  } finally {
    for (const each of [twin, cipher, key, preset]) each.free();
  }
}

/** The first round compiles, and frames in flight can delay any other. */
async function quickest(action: () => unknown): Promise<number> {
  let least = Number.POSITIVE_INFINITY;
  for (let round = 0; round <= ROUNDS; round++) {
    const start = performance.now();
    await action();
    least = Math.min(least, performance.now() - start);
  }
  return least;
}
