import { createRequire } from "node:module";
import { join } from "node:path";
import { execa } from "execa";
import type { Scheme } from "../../scheme.ts";
import type { WorkerKind } from "../worker-kind.ts";
import { ENGINE_FILE } from "./file.ts";

const BINARY = join(createRequire(import.meta.url).resolve("#wasm"), "../../engine", ENGINE_FILE);

/** Two batches of masks and one of replies. */
const GPU_LANES = { lanes: 24, replyLanes: 8 };
/** Enough for every connection's keys on `video`, and for four sets on `deep`. */
const KEY_BYTES = 2 ** 32;
/** A driver that hangs must not hold the server up. */
const PROBE = { lines: true, timeout: 15_000, killSignal: "SIGKILL" } as const;

/** The instruction sets that the `native` engine can use here, quickest first. */
export async function nativePaths(): Promise<string[]> {
  return (await execa(BINARY, ["paths"], PROBE)).stdout;
}

/** The adapter that the `gpu` engine would use. */
export async function gpuAdapter(): Promise<{ kind: string; name: string } | undefined> {
  const [kind, name] = (await execa(BINARY, ["adapter"], PROBE)).stdout;
  return name === undefined ? undefined : { kind, name };
}

/** One process, whose threads share the keys. */
export function nativeKind(scheme: Scheme, threads: number): WorkerKind {
  return { ...common(scheme, threads, ["native"]), lanes: threads, replyLanes: 0, contends: true };
}

export async function gpuKind(scheme: Scheme, threads: number): Promise<WorkerKind> {
  if (!(await gpuAdapter()))
    throw new Error("The gpu engine needs a Vulkan adapter with 64-bit integers, and found none.");
  return { ...common(scheme, threads, ["gpu"]), ...GPU_LANES, contends: false };
}

function common(
  scheme: Scheme,
  threads: number,
  args: string[],
): Omit<WorkerKind, "lanes" | "replyLanes" | "contends"> {
  const { name, ring } = scheme;
  const env = {
    RAYON_NUM_THREADS: String(threads),
    // A limb spans 64 ordinary pages, and a key switch reads hundreds of limbs.
    GLIBC_TUNABLES: `glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=${2 ** 25}`,
  };
  return {
    command: { file: BINARY, args, env },
    sliceMs: 10,
    keeps: true,
    // A piece becomes two limbs.
    keySets: Math.floor(KEY_BYTES / scheme.bytesAt(ring.keyPieces)),
    headStartMs: 4000,
    start: { preset: name },
    keys: ({ pieces }) =>
      Array.from(ring.galoisElements, (_, key) => ({
        pieces: pieces.filter((_, index) => ring.keyPlace(index)[0] === key),
      })),
  };
}
