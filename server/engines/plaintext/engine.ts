import { setImmediate } from "node:timers/promises";
import type { Operation } from "../../planner/program.ts";
import { aligned, bytesOf, type Scheme } from "../../scheme.ts";
import type { Engine, Outcome, Task } from "../engine.ts";
import { Embedding } from "./embedding.ts";
import { Spare } from "./spare.ts";

/** Complex values, interleaved. A constant's repeat to fill the slots. */
type Slots = Float64Array;

/**
 * Runs programs on what the ciphertexts would decrypt to, with no noise, for quick tests of the
 * planner and the service. It must be given the client's sparse secret, so it protects nothing.
 */
export class PlaintextEngine implements Engine {
  readonly name = "plaintext";
  readonly concurrency = 1;
  readonly #scheme: Scheme;
  readonly #secret: ArrayLike<number>;
  readonly #embedding: Embedding;
  readonly #spare: Spare;

  constructor(scheme: Scheme, sparseSecret: ArrayLike<number>) {
    this.#scheme = scheme;
    this.#secret = sparseSecret;
    this.#embedding = new Embedding(scheme.degree);
    this.#spare = new Spare(scheme.degree);
  }

  async run({ program, inputs, signal, onProgress }: Task): Promise<Outcome> {
    await setImmediate();
    signal?.throwIfAborted();
    const start = performance.now();
    const registers = new Map<number, Slots>();
    const outputs: Uint8Array[] = [];
    for (const [index, operation] of program.operations.entries()) {
      const args = operation.args.map((register) => {
        const [value, { limbs }] = [registers.get(register), program.operations[register]];
        const fits =
          operation.op === "drop"
            ? limbs > operation.limbs
            : limbs === operation.limbs + Number(operation.op === "rescale");
        if (!value || !fits || operation.limbs < 1)
          throw new Error(`Operation ${index} cannot read register ${register}.`);
        return value;
      });
      if (operation.op === "store") outputs.push(bytesOf(args[0].slice()));
      else if (operation.op === "export") outputs.push(this.#export(args[0]));
      else registers.set(index, this.#compute(operation, args, inputs));
      for (const register of operation.frees) {
        this.#spare.giveBack(registers.get(register));
        registers.delete(register);
      }
    }
    onProgress?.(1);
    return { outputs, ms: performance.now() - start };
  }

  forget(): void {}

  async close(): Promise<void> {}

  #compute(operation: Operation, args: Slots[], inputs: Uint8Array[]): Slots {
    const [a, b] = args;
    switch (operation.op) {
      case "raise":
        return this.#raise(inputs[operation.input]);
      case "load":
      case "encode":
        return new Float64Array(aligned(inputs[operation.input]));
      case "constant":
        return operation.values;
      case "dot":
      case "multiply":
        return dot(this.#spare.take(), args);
      case "add":
      case "addPlain":
        return addScaled(this.#spare.take(), a, b, 1);
      case "subtract":
        return addScaled(this.#spare.take(), a, b, -1);
      case "switch":
        return this.#permute(a, operation.key);
      case "rescale":
        return scale(this.#spare.take(), a, 1 / this.#scheme.chain[operation.limbs]);
      default:
        return scale(this.#spare.take(), a, 1);
    }
  }

  #raise(bytes: Uint8Array): Slots {
    const { degree } = this.#scheme;
    const coefficients = Float64Array.from(new BigInt64Array(aligned(bytes)), Number);
    if (![degree, 2 * degree].includes(coefficients.length))
      throw new Error("Only one or two polynomials can be raised.");
    const [c1, product] = [coefficients.subarray(-degree), new Float64Array(degree)];
    product.set(coefficients.subarray(0, -degree));
    for (let shift = 0; shift < degree; shift++) {
      const sign = this.#secret[shift];
      if (sign === 0) continue;
      for (let k = 0; k < degree; k++)
        product[(k + shift) % degree] += (k + shift < degree ? sign : -sign) * c1[k];
    }
    return this.#embedding.toSlots(product);
  }

  #permute(slots: Slots, key: number): Slots {
    const { conjugate, rotations } = this.#scheme.keys;
    if (key === conjugate) {
      const mirror = this.#spare.take();
      mirror.set(slots);
      for (let at = 1; at < mirror.length; at += 2) mirror[at] *= -1;
      return mirror;
    }
    const step = [...rotations].find(([, number]) => number === key)?.[0] ?? 0;
    const rotated = this.#spare.take();
    rotated.set(slots.subarray(2 * step));
    rotated.set(slots.subarray(0, 2 * step), slots.length - 2 * step);
    return rotated;
  }

  /** A ciphertext whose c1 is zero, which decrypts to c0 under any key. */
  #export(slots: Slots): Uint8Array {
    const { ring, degree } = this.#scheme;
    const [prime] = ring.chain;
    const [both, reals] = [new BigInt64Array(2 * degree), this.#embedding.toCoefficients(slots)];
    for (let at = 0; at < degree; at++) {
      const signed = BigInt(Math.round(reals[at])) % prime;
      both[at] = signed < 0n ? signed + prime : signed;
    }
    return bytesOf(both);
  }
}

function dot(sum: Slots, pairs: Slots[]): Slots {
  sum.fill(0);
  for (let at = 0; at < pairs.length; at += 2) {
    const [a, b] = [pairs[at], pairs[at + 1]];
    if (b.length === 2 && b[1] === 0) addScaled(sum, sum, a, b[0]);
    else addProduct(sum, a, b);
  }
  return sum;
}

function addProduct(sum: Slots, a: Slots, b: Slots): void {
  const wrap = b.length - 1;
  for (let at = 0, end = sum.length; at < end; at += 2) {
    const re = b[at & wrap];
    const im = b[(at + 1) & wrap];
    const x = a[at];
    const y = a[at + 1];
    sum[at] += x * re - y * im;
    sum[at + 1] += x * im + y * re;
  }
}

function addScaled(sum: Slots, first: Slots, term: Slots, factor: number): Slots {
  const wrap = term.length - 1;
  for (let at = 0, end = sum.length; at < end; at++) sum[at] = first[at] + factor * term[at & wrap];
  return sum;
}

function scale(product: Slots, slots: Slots, factor: number): Slots {
  for (let at = 0, end = product.length; at < end; at++) product[at] = factor * slots[at];
  return product;
}
