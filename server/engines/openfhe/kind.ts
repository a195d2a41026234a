import { fileURLToPath } from "node:url";
import { aligned, bytesOf, type Scheme } from "../../scheme.ts";
import { openfhePython } from "../../toolchain/python.ts";
import type { KeySet } from "../engine.ts";
import type { WorkerKind } from "../worker-kind.ts";

/**
 * OpenFHE gains little from threads, so each worker has one. It also allocates every limb apart:
 * glibc is told to keep that memory, where it would otherwise map and fault it in again.
 */
export const OPENFHE_ENVIRONMENT = {
  OMP_NUM_THREADS: "1",
  OPENBLAS_NUM_THREADS: "1",
  GLIBC_TUNABLES: `glibc.malloc.mmap_threshold=${2 ** 25}:glibc.malloc.trim_threshold=${2 ** 28}`,
};

/** Python cannot reach the core, so this side takes keys, inputs and outputs to and from NTT form. */
export async function openfheKind(scheme: Scheme): Promise<WorkerKind> {
  const { ring, degree } = scheme;
  const script = fileURLToPath(new URL("worker.py", import.meta.url));
  return {
    // The user's own Python settings and packages must not reach this interpreter.
    command: {
      file: await openfhePython(),
      args: ["-E", "-s", "-B", script],
      env: OPENFHE_ENVIRONMENT,
    },
    lanes: 1,
    replyLanes: 0,
    contends: true,
    sliceMs: 40,
    keeps: false,
    keySets: 3,
    headStartMs: 15_000,
    start: {
      degree,
      // Decimal, since a 60-bit prime does not fit a JavaScript number.
      chain: Array.from(ring.chain, (prime) => [String(prime), String(ring.root(prime))]),
      special: Array.from(ring.special, String),
      digits: ring.digits,
    },
    keys: (keys) => expanded(scheme, keys),
    raised: (integers, limbs) =>
      bytesOf(scheme.bridge.limbs(new BigInt64Array(aligned(integers)), limbs)),
    exported: (output) => bytesOf(scheme.bridge.coefficients(new BigUint64Array(aligned(output)))),
  };
}

function* expanded({ ring, degree }: Scheme, { pieces }: KeySet): Generator<object> {
  const limbs = ring.chain.length + ring.special.length;
  const half = ring.digits * limbs * degree;
  for (const [key, element] of ring.galoisElements.entries()) {
    // Every `a`, digit by digit and limb by limb, and then every `b`.
    const words = new BigUint64Array(2 * half);
    for (const [index, piece] of pieces.entries()) {
      const [owner, digit, limb] = ring.keyPlace(index);
      if (owner !== key) continue;
      const [both, at] = [ring.keyPiece(piece, index), (digit * limbs + limb) * degree];
      words.set(both.subarray(0, degree), at);
      words.set(both.subarray(degree), half + at);
    }
    yield { element, limbs: bytesOf(words) };
  }
}
