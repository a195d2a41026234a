import type { Scheme } from "../../scheme.ts";
import { after, type Place, type Wire } from "../flow.ts";
import type { Action } from "../program.ts";
import { rotationSteps } from "../rotations.ts";
import { type Complex, complex } from "./complex.ts";

export type Register = number;

/** An operation that is not yet in a program. */
export interface Node extends Place {
  action:
    | Exclude<Action, { op: "raise" | "load" | "encode" | "constant" }>
    | { op: "raise" | "load" | "encode"; wire: Wire<Uint8Array> }
    /** Many attempts at a plan share the values, and only the last multiplies them out. */
    | { op: "constant"; values: Float64Array; gain: number };
  args: Register[];
  limbs: number;
}

/**
 * Collects a plan's operations, which `link` then cuts into programs. An operation asked for twice
 * is written once, and one that nothing reads costs nothing.
 */
export class Builder {
  readonly scheme: Scheme;
  readonly nodes: Node[] = [];
  /** The wires that operations give, each with its operation. */
  readonly outputs = new Map<Wire, Register>();
  readonly #written = new Map<string, Register>();
  readonly #wires = new Map<Register, Wire<Uint8Array>>();

  constructor(scheme: Scheme) {
    this.scheme = scheme;
  }

  limbs(register: Register): number {
    return this.nodes[register].limbs;
  }

  /** The prime that rescaling this register divides by. */
  lastPrime(register: Register): number {
    return this.scheme.chain[this.limbs(register) - 1];
  }

  input(op: "raise" | "load" | "encode", wire: Wire<Uint8Array>, limbs: number): Register {
    return this.#append({ op, wire }, [], limbs, wire);
  }

  output(op: "store" | "export", register: Register): Wire<Uint8Array> {
    const output = this.#write({ op }, [register]);
    const { limbs, depth } = this.nodes[output];
    const wire = this.#wires.get(output) ?? {
      ...after([this.nodes[output], { depth: depth + 1 }]),
      inputs: [],
      bytes: this.scheme.bytesAt(limbs),
    };
    this.#wires.set(output, wire);
    this.outputs.set(wire, output);
    return wire;
  }

  constant(values: Float64Array, gain: number, limbs: number): Register {
    return this.#append({ op: "constant", values, gain }, [], limbs);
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

  #scalar({ re, im }: Complex, limbs: number): Register {
    return this.#write({ op: "constant", values: Float64Array.of(re, im), gain: 1 }, [], limbs);
  }

  #write(action: Node["action"], args: Register[], limbs = this.limbs(args[0])): Register {
    const key = JSON.stringify([action, args, limbs]);
    const register = this.#written.get(key) ?? this.#append(action, args, limbs);
    this.#written.set(key, register);
    return register;
  }

  #append(action: Node["action"], args: Register[], limbs: number, wire?: Wire): Register {
    const place = after(wire ? [wire] : args.map((register) => this.nodes[register]));
    return this.nodes.push({ action, args, limbs, ...place }) - 1;
  }
}

function round({ re, im }: Complex): Complex {
  return complex(Math.round(re), Math.round(im));
}
