/**
 * How a cause is distributed.
 * - `uniform` lies in [−1, 1].
 * - `upload` is the client's rounding of c0. Its weight is the value of a whole turn, so the bit
 *   width can be chosen afterwards.
 * - `uploadC1` is Gaussian, and shrinks with that width too. It is the rounding of a c1 that is sent.
 * - `gaussian` and `laplace` have unit variance. Rounding a ciphertext is `laplace` in slots, where
 *   its error is the product of two Gaussians, its own and the secret's.
 * - `unknown` stands for an error that `substitute` will put in.
 */
export type Law = "uniform" | "upload" | "uploadC1" | "gaussian" | "laplace" | "unknown";

/** `count` independent draws, each with this weight. The count need not be whole. */
export interface Draws {
  weight: number;
  count: number;
}

/**
 * One cause, which draws anew for every sample. Draws from different frames count as the same,
 * since the first frame stands in for those before it.
 */
interface Cause {
  law: Law;
  /** The weights of draws, by how far from here they arose. */
  near: Map<number, number>;
  /**
   * Draws whose places are not kept. Any that weigh at most `weight` each, and `weight × count`
   * in all, are bounded by these, because a log moment function is convex.
   */
  spread: Draws;
}

export interface NoiseTerm {
  noise: Noise;
  factor?: number;
  dx?: number;
  dy?: number;
}

const NO_DRAWS: Draws = { weight: 0, count: 0 };
const ROW = 2 ** 20;
const MAX_NEAR = 4096;

/** The error in a value, as weights on independent causes. */
export class Noise {
  readonly #causes: Map<string, Cause>;
  /** A bound on the error that is not random. */
  readonly bias: number;

  private constructor(causes: Map<string, Cause>, bias: number) {
    this.#causes = causes;
    this.bias = bias;
  }

  /** A new cause. Equal names mean the same cause. */
  static of(name: string, law: Law, weight: number): Noise {
    return new Noise(new Map([[name, { law, near: new Map([[0, weight]]), spread: NO_DRAWS }]]), 0);
  }

  static bias(bound: number): Noise {
    return new Noise(new Map(), bound);
  }

  /** Weights add without their signs, since a product's signs are not known. */
  static sum(terms: readonly (Noise | NoiseTerm)[]): Noise {
    const causes = new Map<string, Cause>();
    let bias = 0;
    for (const term of terms) {
      const { noise, factor = 1, dx = 0, dy = 0 } = term instanceof Noise ? { noise: term } : term;
      const size = Math.abs(factor);
      bias += size * noise.bias;
      for (const [name, { law, near, spread }] of noise.#causes) {
        const sum = causes.get(name) ?? { law, near: new Map(), spread: NO_DRAWS };
        causes.set(name, sum);
        sum.spread = joined(sum.spread, { ...spread, weight: size * spread.weight });
        for (const [place, weight] of near) {
          const moved = place + dy * ROW + dx;
          sum.near.set(moved, size * weight + (sum.near.get(moved) ?? 0));
        }
      }
    }
    for (const [name, cause] of causes) {
      if (cause.near.size > MAX_NEAR) causes.set(name, spreadOut(cause, flattened(cause)));
    }
    return new Noise(causes, bias);
  }

  /** The error of a sum over this many positions. */
  summed(count: number): Noise {
    return this.#mapped(count, (cause) => {
      const shared = { ...cause.spread, weight: count * cause.spread.weight };
      return spreadOut(cause, joined({ weight: total(cause.near.values()), count }, shared));
    });
  }

  /**
   * The error of state that takes this one in every frame, and keeps `gain` of what it had. At the
   * start, one draw can stand in for `repeats` frames.
   */
  accumulated(gain: number, repeats: number): Noise {
    const sum = this.#mapped(1 / (1 - gain), (cause) => {
      const { weight, count } = flattened(cause);
      return spreadOut(cause, {
        weight: weight * repeats,
        count: Math.max(1, count / (1 - gain) / repeats),
      });
    });
    // With no earlier frames read, these draws are all independent of the present frame's.
    if (repeats > 1) return sum;
    const renamed = [...sum.#causes].map(([name, cause]): [string, Cause] => [
      cause.law === "unknown" ? name : `earlier ${name}`,
      cause,
    ]);
    return new Noise(new Map(renamed), sum.bias);
  }

  /** The most that a cause's draws can weigh in all. */
  gainOf(name: string): number {
    const cause = this.#causes.get(name);
    return cause ? mass(cause) : 0;
  }

  substitute(name: string, noise: Noise): Noise {
    const rest = new Map(this.#causes);
    rest.delete(name);
    return Noise.sum([new Noise(rest, this.bias), { noise, factor: this.gainOf(name) }]);
  }

  draws(law: Law): Draws[] {
    return [...this.#causes.values()]
      .filter((cause) => cause.law === law)
      .flatMap(({ near, spread }) => [
        ...Array.from(near.values(), (weight) => ({ weight: weight + spread.weight, count: 1 })),
        spread,
      ]);
  }

  /** The root mean square of the random part, if c0 goes up with this many bits or more. */
  deviation(uploadBits: number): number {
    const variances = {
      uniform: 1 / 3,
      upload: 4 ** -uploadBits / 12,
      uploadC1: 4 ** -uploadBits,
      gaussian: 1,
      laplace: 1,
    };
    const parts = Object.entries(variances).flatMap(([law, variance]) =>
      this.draws(law as Law).map(({ weight, count }) => variance * count * weight ** 2),
    );
    return Math.sqrt(total(parts));
  }

  #mapped(biasFactor: number, change: (cause: Cause) => Cause): Noise {
    const causes = [...this.#causes].map(([name, cause]): [string, Cause] => [name, change(cause)]);
    return new Noise(new Map(causes), this.bias * biasFactor);
  }
}

/** The same draws may be in both. */
function joined(a: Draws, b: Draws): Draws {
  const weight = a.weight + b.weight;
  return weight > 0
    ? { weight, count: (a.weight * a.count + b.weight * b.count) / weight }
    : NO_DRAWS;
}

function mass({ near, spread }: Cause): number {
  return total(near.values()) + spread.weight * spread.count;
}

function flattened(cause: Cause): Draws {
  const weight = [...cause.near.values()].reduce((a, b) => Math.max(a, b), 0) + cause.spread.weight;
  return weight > 0 ? { weight, count: mass(cause) / weight } : NO_DRAWS;
}

function spreadOut({ law }: Cause, spread: Draws): Cause {
  return { law, near: new Map(), spread };
}

export function total(numbers: Iterable<number>): number {
  let sum = 0;
  for (const number of numbers) sum += number;
  return sum;
}

export const NO_NOISE = Noise.bias(0);
