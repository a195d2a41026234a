import { bytesOf } from "../scheme.ts";

/**
 * What an engine runs: a flat list of operations on ciphertexts and plaintexts. Operation i
 * defines register i. Values are raw: scales exist only in the planner, and a plaintext is the
 * integer polynomial nearest to its slots.
 */
export interface Program {
  operations: Operation[];
}

export type Operation = Action & {
  /** The result lies modulo the chain's first `limbs` primes. */
  limbs: number;
  /** The registers read. All have the operation's limbs, except under `rescale` and `drop`. */
  args: number[];
  /** The registers that nothing reads after this. */
  frees: number[];
};

export type Action =
  /** A ciphertext from an input of 64-bit coefficients: c0's, which can be left out if zero, and c1's. */
  | { op: "raise"; input: number }
  /** A ciphertext from an input that `store` made. */
  | { op: "load"; input: number }
  /** A plaintext from an input of complex slots. */
  | { op: "encode"; input: number }
  /** A plaintext whose slots repeat these complex values. */
  | { op: "constant"; values: Float64Array }
  /** Σ ciphertext × plaintext, over the arguments in pairs. */
  | { op: "dot" }
  | { op: "add" | "subtract" | "addPlain" }
  /** The product of two ciphertexts, relinearised with this key. */
  | { op: "multiply"; key: number }
  /** A key switch, and then the key's automorphism if it has one. */
  | { op: "switch"; key: number }
  /** Removes the last limb, dividing by its prime; or removes limbs and divides by nothing. */
  | { op: "rescale" | "drop" }
  /** The next output: a ciphertext in the engine's own form; or, of one limb, c0's coefficients and then c1's. */
  | { op: "store" | "export" };

/** A program's time in proportion to others', which its key switches decide. */
export function effortOf({ operations }: Program): number {
  return operations.reduce((sum, operation) => sum + ("key" in operation ? operation.limbs : 0), 0);
}

/** An operation as MessagePack can carry it, with a constant's values as bytes. */
export function packable(operation: Operation): object {
  return operation.op === "constant"
    ? { ...operation, values: bytesOf(operation.values) }
    : operation;
}
