import { type Complex, complex, over, plus, scaled, times } from "./complex.ts";

/** Coefficients, from the constant term up. */
export type Polynomial = readonly Complex[];

const ZERO = complex(0);

/** a + factor × b */
export function addMultiple(a: Polynomial, b: Polynomial, factor: Complex): Polynomial {
  const length = Math.max(a.length, b.length);
  return Array.from({ length }, (_, k) => plus(a[k] ?? ZERO, times(b[k] ?? ZERO, factor)));
}

export function product(a: Polynomial, b: Polynomial): Polynomial {
  return a.reduce<Polynomial>(
    (sum, factor, k) => addMultiple(sum, [...Array(k).fill(ZERO), ...b], factor),
    [],
  );
}

/** The polynomial with this leading coefficient whose square has the upper half of `p`'s terms. */
export function squareRoot(p: Polynomial, degree: number, leading: Complex): Polynomial {
  const root = [...Array<Complex>(degree).fill(ZERO), leading];
  for (let k = degree - 1; k >= 0; k--) {
    const missing = plus(p[degree + k], scaled(product(root, root)[degree + k], -1));
    root[k] = over(missing, scaled(leading, 2));
  }
  return root;
}

/** `p` in a basis whose k-th member has degree k. Terms above the basis are ignored. */
export function inBasis(p: Polynomial, basis: readonly Polynomial[]): Complex[] {
  const factors: Complex[] = [];
  let rest = p;
  for (let k = basis.length - 1; k >= 0; k--) {
    factors[k] = over(rest[k], basis[k][k]);
    rest = addMultiple(rest, basis[k], scaled(factors[k], -1));
  }
  return factors;
}

/** The polynomial that meets `f` at the Chebyshev nodes of [−1, 1]. */
export function interpolate(f: (x: number) => Complex, degree: number): Polynomial {
  const angles = Array.from({ length: degree + 1 }, (_, j) => (Math.PI * (j + 0.5)) / (degree + 1));
  const samples = angles.map((angle) => f(Math.cos(angle)));
  let [previous, current]: Polynomial[] = [[ZERO, complex(1)], [complex(1)]];
  let sum: Polynomial = [];
  for (let k = 0; k <= degree; k++) {
    const weighted = samples.map((sample, j) => scaled(sample, Math.cos(k * angles[j])));
    sum = addMultiple(
      sum,
      current,
      scaled(weighted.reduce(plus), (k === 0 ? 1 : 2) / (degree + 1)),
    );
    const next = addMultiple(product(current, [ZERO, complex(2)]), previous, complex(-1));
    [previous, current] = [current, next];
  }
  return sum;
}
