import { deepStrictEqual } from "node:assert";
import { Cipher, Key, KeyPieces, Preset, PublicCipher } from "#wasm";
import { loadScheme } from "../server/scheme.ts";
import { Accelerator } from "../web/sdk/gpu/accelerator.ts";
import { findAdapter } from "../web/sdk/gpu/device.ts";
import { type Keyed, keyPieces, Offload } from "../web/sdk/gpu/offload.ts";
import { decryptInWasm, encryptInWasm, type Widths } from "../web/sdk/session/work.ts";
import { loadWasm } from "../web/sdk/wasm.ts";
import { picture } from "./pictures.ts";
import { type Target, table, targets } from "./report.ts";
import { elapsedMs, race, timed } from "./timing.ts";

const GOAL = 5;
const FRAME = { width: 1920, height: 1080, channels: 3 };
const BATCHES = [1, 2, 3, 4, 6, 8, 12, 16, 32, 64];
const WIDTHS: Widths = [12, 16];
const REPLY_WIDTHS = [11, 17] as const;

/** The same work in Wasm, then on the GPU. */
type Pair = [inWasm: () => unknown, onGpu: () => Promise<unknown>];

/** The GPU beside Wasm, from arrays in JavaScript to arrays in JavaScript, as a connection has it. */
export async function gpu(): Promise<void> {
  const adapter = await findAdapter().catch((error: Error) => error);
  if (adapter instanceof Error) return console.log(`Not measured: ${adapter.message}.`);
  if (adapter.software)
    return console.log(`Not measured: ${adapter.name} is a software adapter, and not a GPU.`);
  console.log(adapter.name);

  await loadWasm();
  // Otherwise Wasm would take over, and be timed as the GPU.
  const accelerator = new Accelerator(() => {
    throw new Error("The GPU failed.");
  });
  const preset = new Preset("video");
  const keyed = { accelerator, key: new Key(preset), preset: "video", degree: preset.degree };
  const { encrypt, encryptPublicly, decrypt, count } = await frameWork(keyed);
  const startMs = await elapsedMs(async () => {
    await accelerator.start("webgpu");
    await encrypt(1)[1]();
  });
  const [inWasm, onGpu] = decrypt(count);
  deepStrictEqual(await onGpu(), inWasm());

  const jobs: Record<string, Pair> = {
    "Encrypt a 1080p colour frame": encrypt(count),
    "Encrypt it with a public key": encryptPublicly(count),
    "Decrypt it": decrypt(count),
    "Make the evaluation keys": keyWork(keyed, preset.keyPieces),
  };
  const rows: [string, number, number, number][] = [];
  for (const [name, pair] of Object.entries(jobs)) {
    const [wasmMs, gpuMs] = await race(pair.map(timed), 7);
    rows.push([name, wasmMs, gpuMs, wasmMs / gpuMs]);
  }
  table(["With upload and readback", "Wasm, ms", "GPU, ms", "Times quicker"], rows);

  const sweep: number[][] = [];
  for (const size of BATCHES) sweep.push([size, ...(await race(encrypt(size).map(timed), 3))]);
  table(["Ciphertexts to encrypt", "Wasm, ms", "GPU, ms"], sweep);
  const even = BATCHES[sweep.findLastIndex(([, wasmMs, gpuMs]) => gpuMs >= wasmMs) + 1];
  console.log(`\nCiphertexts to break even: ${even ?? `over ${BATCHES.at(-1)}`}.`);
  console.log(`Opening the device and encrypting once: ${Math.round(startMs)} ms.`);
  targets(rows.map(([name, , , lead]): Target => [`${name}: lead`, lead, "at least", GOAL]));
  await accelerator.release();
}

/** Work on the first `size` of a frame's `count` ciphertexts. */
async function frameWork(keyed: Keyed) {
  const [{ key, degree }, { bridge }] = [keyed, await loadScheme()];
  const { data } = picture("scene", FRAME.width, FRAME.height, FRAME.channels);
  const count = Math.ceil(data.length / degree);
  const table = Uint32Array.from({ length: 256 }, (_, grey) => grey << 24);
  const plains = Array.from({ length: count }, (_, at) => ({
    samples: (data as Uint8Array).subarray(at * degree, (at + 1) * degree),
    table,
  }));
  // Decryption takes the same time whatever a reply holds.
  const residues = BigUint64Array.from({ length: 2 * degree }, (_, at) => BigInt(at) ** 3n);
  const openings = plains.map(({ samples: { length } }) => ({
    message: bridge.reply(residues, 0n, length, ...REPLY_WIDTHS),
    counter: 0n,
    count: length,
    origin: 0,
    scale: { span: 256, low: 0 },
  }));

  const encryptWith = (sender: Cipher | PublicCipher) => {
    const offload = new Offload(keyed, "boot", sender, sender instanceof PublicCipher);
    return (size: number): Pair => [
      () => plains.slice(0, size).map((plain) => encryptInWasm(sender, plain, WIDTHS)),
      async () => {
        for (const part of offload.parts(plains.slice(0, size)))
          await offload.encrypt(part, WIDTHS);
      },
    ];
  };
  const cipher = new Cipher(key, false);
  const receiver = new Offload(keyed, "boot", cipher);
  return {
    count,
    encrypt: encryptWith(cipher),
    encryptPublicly: encryptWith(new PublicCipher(key.publicKey(), false)),
    decrypt: (size: number): Pair => [
      () => openings.slice(0, size).map((opening) => decryptInWasm(cipher, opening)),
      () => receiver.decrypt(openings.slice(0, size)),
    ],
  };
}

/** A whole key set from its seed, tables included. */
function keyWork(keyed: Keyed, count: number): Pair {
  const make = (accelerator: Accelerator) => async (): Promise<void> => {
    const inWasm = new KeyPieces(keyed.key);
    for await (const _ of keyPieces({ ...keyed, accelerator }, inWasm, count));
    inWasm.free();
  };
  return [make(new Accelerator(() => {})), make(keyed.accelerator)];
}
