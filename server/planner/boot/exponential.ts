/**
 * EvalMod: t → exp(2πi·t), which forgets the whole multiples of q that ModRaise left in t.
 *
 * A polynomial of degree 16 gives a root of it, and a few squarings finish. The polynomial takes
 * five products in four levels, as p = (S + T)(S − T) + R, where S = C² + (a cubic), C = y² + (a
 * line) and y is a quadratic, each found as the square root of the one before. Products are
 * summed with their linear terms before they are rescaled, so constants cost no level.
 */
import type { Builder, Register } from "./builder.ts";
import { complex, scaled } from "./complex.ts";
import {
  addMultiple,
  inBasis,
  interpolate,
  type Polynomial,
  product,
  squareRoot,
} from "./polynomial.ts";

const DEGREE = 16;

/** Any value gives the same polynomial. Near this one its terms cancel least, and magnify least noise. */
const T_LEADING = 1.6;
const [ZERO, ONE, MINUS_ONE] = [complex(0), complex(1), complex(-1)];

/** A register that holds `scale` times some value. */
export interface Scaled {
  register: Register;
  scale: number;
}

/** A register that holds a polynomial of the input. */
interface Term extends Scaled {
  polynomial: Polynomial;
}

export class Exponential {
  /** The input must hold t times this, which makes the polynomial monic. */
  readonly inputUnit: number;
  readonly #monic: Polynomial;
  readonly #squarings: number;

  /** For |t| up to `bound`. */
  constructor(bound: number, squarings: number) {
    this.#squarings = squarings;
    const swing = (2 * Math.PI * bound) / 2 ** squarings;
    const p = interpolate((u) => complex(Math.cos(swing * u), Math.sin(swing * u)), DEGREE);
    const stretch = p[DEGREE].re ** (1 / DEGREE);
    this.inputUnit = stretch / bound;
    this.#monic = p.map((coefficient, k) => scaled(coefficient, stretch ** -k));
  }

  /** The last square is left unrescaled, to share a prime with the product that follows it. */
  apply(builder: Builder, input: Scaled): Scaled {
    const p = this.#monic;
    // S's constant term makes up for T's leading one.
    const S = addMultiple(squareRoot(p, 8, ONE), [ONE], complex(T_LEADING ** 2 / 2));
    const T = squareRoot(addMultiple(product(S, S), p, MINUS_ONE), 4, complex(T_LEADING));
    const C = squareRoot(S, 4, ONE);

    const x: Term = { ...input, polynomial: [ZERO, ONE] };
    const y = productAs(builder, squareRoot(C, 2, ONE), x, x, [x]);
    const cubic = productAs(builder, product(x.polynomial, y.polynomial), x, y, []);
    const quartic = productAs(builder, C, y, y, [x]);
    const basis = [x, y, cubic, quartic];
    const [sum, difference] = [ONE, MINUS_ONE].map((sign) =>
      productAs(builder, addMultiple(S, T, sign), quartic, quartic, basis),
    );
    let result: Scaled = productAs(builder, p, sum, difference, basis.slice(0, 3));
    for (let done = 0; done < this.#squarings; done++) {
      if (done > 0) result = rescale(builder, result);
      result = {
        register: builder.multiply(result.register, result.register),
        scale: result.scale ** 2,
      };
    }
    return result;
  }
}

/** `wanted`, as a × b plus a combination of the basis, whose members have degrees 1, 2, … */
function productAs(builder: Builder, wanted: Polynomial, a: Term, b: Term, basis: Term[]): Term {
  const rest = addMultiple(wanted, product(a.polynomial, b.polynomial), MINUS_ONE);
  const [constant, ...factors] = inBasis(rest, [
    [ONE],
    ...basis.map(({ polynomial }) => polynomial),
  ]);
  const scale = a.scale * b.scale;
  const sum = builder.combine([
    [builder.multiply(a.register, b.register), ONE],
    ...basis.map((term, k) => [term.register, scaled(factors[k], scale / term.scale)] as const),
  ]);
  const register = builder.addScalar(sum, scaled(constant, scale));
  return { ...rescale(builder, { register, scale }), polynomial: wanted };
}

function rescale(builder: Builder, { register, scale }: Scaled): Scaled {
  return { register: builder.rescale(register), scale: scale / builder.lastPrime(register) };
}
