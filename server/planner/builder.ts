import type { Scheme } from "../scheme.ts";
import { type Complex, complex } from "./complex.ts";
import type { Action, Operation, Program } from "./program.ts";
import { rotationSteps } from "./rotations.ts";

export type Register = number;

/** Writes a program. An operation asked for twice is written once. */
export class Builder {
  readonly scheme: Scheme;
  readonly #operations: Operation[] = [];
  readonly #written = new Map<string, Register>();
  #inputs = 0;

  constructor(scheme: Scheme) {
    this.scheme = scheme;
  }

  limbs(register: Register): number {
    return this.#operations[register].limbs;
  }

  /** The prime that rescaling this register divides by. */
  lastPrime(register: Register): number {
    return this.scheme.chain[this.limbs(register) - 1];
  }

  /** Reads the program's next input. */
  input(op: "raise" | "load" | "encode", limbs: number): Register {
    return this.#write({ op, input: this.#inputs++ }, [], limbs);
  }

  output(op: "store" | "export", register: Register): void {
    this.#append({ op }, [register], this.limbs(register));
  }

  constant(values: Float64Array, limbs: number): Register {
    return this.#append({ op: "constant", values }, [], limbs);
  }

  dot(pairs: readonly (readonly [Register, Register])[]): Register {
    return this.#write({ op: "dot" }, pairs.flat());
  }

  add(a: Register, b: Register): Register {
    return this.#write({ op: "add" }, [a, b]);
  }

  subtract(a: Register, b: Register): Register {
    return this.#write({ op: "subtract" }, [a, b]);
  }

  /** Σ register × factor, with each factor rounded to a Gaussian integer. It costs no level. */
  combine(terms: readonly (readonly [Register, Complex])[]): Register {
    const limbs = Math.min(...terms.map(([register]) => this.limbs(register)));
    const whole = terms.map(
      ([register, factor]) => [this.drop(register, limbs), round(factor)] as const,
    );
    const withFactor = (re: number): Register[] =>
      whole
        .filter(([, factor]) => factor.re === re && factor.im === 0)
        .map(([register]) => register);
    const [added, subtracted] = [withFactor(1), withFactor(-1)];
    const products = whole.filter(([, { re, im }]) => Math.abs(re) > 1 || im !== 0);
    if (added.length + products.length === 0) {
      // With nothing to subtract from, one term becomes a product: by −1, or else by 0.
      const negated = subtracted.pop();
      products.push(negated === undefined ? [whole[0][0], complex(0)] : [negated, complex(-1)]);
    }
    if (products.length > 0) {
      added.push(
        this.dot(products.map(([register, factor]) => [register, this.#scalar(factor, limbs)])),
      );
    }
    const sum = added.reduce((total, register) => this.add(total, register));
    return subtracted.reduce((total, register) => this.subtract(total, register), sum);
  }

  addScalar(register: Register, value: Complex): Register {
    const whole = round(value);
    if (whole.re === 0 && whole.im === 0) return register;
    return this.#write({ op: "addPlain" }, [register, this.#scalar(whole, this.limbs(register))]);
  }

  multiply(a: Register, b: Register): Register {
    const limbs = Math.min(this.limbs(a), this.limbs(b));
    const action = { op: "multiply", key: this.scheme.keys.relinearise } as const;
    return this.#write(action, [this.drop(a, limbs), this.drop(b, limbs)]);
  }

  switchKey(register: Register, key: number): Register {
    return this.#write({ op: "switch", key }, [register]);
  }

  conjugate(register: Register): Register {
    return this.switchKey(register, this.scheme.keys.conjugate);
  }

  /** Brings slot j + `slots` to slot j, by as many keys as that takes. */
  rotate(register: Register, slots: number): Register {
    return rotationSteps(this.scheme, slots).reduce(
      (turned, key) => this.switchKey(turned, key),
      register,
    );
  }

  rescale(register: Register): Register {
    return this.#write({ op: "rescale" }, [register], this.limbs(register) - 1);
  }

  drop(register: Register, limbs: number): Register {
    return limbs === this.limbs(register)
      ? register
      : this.#write({ op: "drop" }, [register], limbs);
  }

  finish(): Program {
    const seen = new Set<Register>();
    for (const operation of this.#operations.toReversed()) {
      operation.frees = [...new Set(operation.args)].filter((register) => !seen.has(register));
      for (const register of operation.args) seen.add(register);
    }
    return { operations: this.#operations };
  }

  #scalar({ re, im }: Complex, limbs: number): Register {
    return this.#write({ op: "constant", values: Float64Array.of(re, im) }, [], limbs);
  }

  #write(action: Action, args: Register[], limbs = this.limbs(args[0])): Register {
    const key = JSON.stringify([action, args, limbs]);
    const register = this.#written.get(key) ?? this.#append(action, args, limbs);
    this.#written.set(key, register);
    return register;
  }

  #append(action: Action, args: Register[], limbs: number): Register {
    return this.#operations.push({ ...action, args, limbs, frees: [] }) - 1;
  }
}

function round({ re, im }: Complex): Complex {
  return complex(Math.round(re), Math.round(im));
}
