import { fileURLToPath } from "node:url";
import { openfhePython } from "../../toolchain/python.ts";
import type { Command } from "../worker-process.ts";

/**
 * OpenFHE gains little from threads, so each worker has one. It also allocates every limb apart:
 * glibc is told to keep that memory, where it would otherwise map and fault it in again.
 */
export const OPENFHE_ENVIRONMENT = {
  OMP_NUM_THREADS: "1",
  OPENBLAS_NUM_THREADS: "1",
  GLIBC_TUNABLES: `glibc.malloc.mmap_threshold=${2 ** 25}:glibc.malloc.trim_threshold=${2 ** 28}`,
};

export async function openfheCommand(): Promise<Command> {
  const script = fileURLToPath(new URL("worker.py", import.meta.url));
  // The user's own Python settings and packages must not reach this interpreter.
  return {
    file: await openfhePython(),
    args: ["-E", "-s", "-B", script],
    env: OPENFHE_ENVIRONMENT,
  };
}
