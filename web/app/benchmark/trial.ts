import { type Backend, connect, type Frame, type Veil } from "veilcast";
import type { Server } from "../server.ts";
import type { Shape } from "../settings.ts";

/** One ciphertext, and 1080p. */
export const SHAPES: Shape[] = [
  { width: 256, height: 128, channels: 1 },
  { width: 1920, height: 1080, channels: 3 },
];

/** How long each shape is timed. Browsers blur their clocks, so only a mean of many is exact. */
const SAMPLING_MS = 1000;

export interface FrameTimes {
  encryptMs: number;
  decryptMs: number;
  /** Whether every frame came back as it was sent. */
  exact: boolean;
}

/** What has been measured so far. */
export interface Findings {
  /** In the order of `SHAPES`. */
  frames: FrameTimes[];
  keys?: { ms: number; bytes: number };
}

/** Times a backend on a connection of its own, whose worker does the cryptography. */
export async function* trial(
  { url, token }: Server,
  backend: Backend,
  signal: AbortSignal,
): AsyncGenerator<Findings> {
  const job = { pipeline: "identity", lane: "live" } as const;
  const veil = await connect(url, { ...job, ...SHAPES[0], backend, token, signal });
  const vouched = (findings: Findings): Findings => {
    if (veil.info.backend === backend) return findings;
    throw new Error(`It failed, and ${veil.info.backend} took over.`);
  };
  try {
    const frames: FrameTimes[] = [];
    for (const shape of SHAPES) {
      await veil.configure({ ...job, ...shape });
      frames.push(await timeFrames(veil, ramp(shape)));
      yield vouched({ frames: [...frames] });
    }
    const start = performance.now();
    // A job that waits for its keys gets them at full speed, which `sendKeys` does not.
    await veil.configure({ ...job, ...SHAPES[0], lane: "boot" });
    yield vouched({ frames, keys: { ms: performance.now() - start, bytes: veil.info.keyBytes } });
  } finally {
    await veil.close();
  }
}

async function timeFrames(veil: Veil, frame: Frame): Promise<FrameTimes> {
  // The opening frames pay for compiling.
  await sample(veil, frame, SAMPLING_MS / 4);
  return sample(veil, frame, SAMPLING_MS);
}

async function sample(veil: Veil, frame: Frame, ms: number): Promise<FrameTimes> {
  const end = performance.now() + ms;
  let [count, encryptMs, decryptMs, wrongBits] = [0, 0, 0, 0];
  do {
    const { data, stats } = await veil.process(frame);
    // A wrong result is only noted: what the server can see must not depend on it.
    for (let at = 0; at < data.length; at++) wrongBits |= data[at] ^ frame.data[at];
    encryptMs += stats.encryptMs;
    decryptMs += stats.decryptMs;
    count++;
  } while (performance.now() < end);
  return { encryptMs: encryptMs / count, decryptMs: decryptMs / count, exact: wrongBits === 0 };
}

function ramp(shape: Shape): Frame {
  const data = new Uint8Array(shape.width * shape.height * shape.channels);
  for (let at = 0; at < data.length; at++) data[at] = at + (at >> 8);
  return { ...shape, data };
}
