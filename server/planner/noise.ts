/** The error in a value, as weights on independent causes. */
export class Noise {
  static readonly NONE = new Noise(new Map(), 0);

  /** By cause, and by how many slots away it arose. */
  readonly #parts: Map<string, Part>;
  /** A bound on the error that is not random. */
  readonly bias: number;

  private constructor(parts: Map<string, Part>, bias: number) {
    this.#parts = parts;
    this.bias = bias;
  }

  /** A new cause, independent from slot to slot. Equal names mean the same cause. */
  static of(cause: string, law: Law, weight: number): Noise {
    return new Noise(new Map([[`${cause}@0`, { cause, law, offset: 0, weight }]]), 0);
  }

  static bias(bound: number): Noise {
    return new Noise(new Map(), bound);
  }

  /** Weights add without their signs, since a product's signs are not known. */
  static sum(noises: readonly Noise[]): Noise {
    const parts = new Map<string, Part>();
    for (const noise of noises) {
      for (const part of noise.#parts.values()) {
        const key = `${part.cause}@${part.offset}`;
        parts.set(key, { ...part, weight: part.weight + (parts.get(key)?.weight ?? 0) });
      }
    }
    return new Noise(
      parts,
      noises.reduce((total, { bias }) => total + bias, 0),
    );
  }

  /** The error of the value `offset` slots on, times a factor. */
  times(factor: number, offset = 0): Noise {
    const size = Math.abs(factor);
    const moved = [...this.#parts.values()].map((part) => {
      const next = { ...part, offset: part.offset + offset, weight: part.weight * size };
      return [`${next.cause}@${next.offset}`, next] as const;
    });
    return new Noise(new Map(moved), this.bias * size);
  }

  weights(law: Law): number[] {
    return [...this.#parts.values()].filter((part) => part.law === law).map(({ weight }) => weight);
  }
}

/**
 * How a cause is distributed. `upload` is the client's rounding of c0: uniform, and as wide as the
 * bit width makes it. The others have unit variance. Rounding a ciphertext is `laplace` in slots,
 * where its error is the product of two Gaussians, its own and the secret's.
 */
export type Law = "upload" | "gaussian" | "laplace";

interface Part {
  cause: string;
  law: Law;
  offset: number;
  weight: number;
}
