/** Between a real polynomial's coefficients and its slots: slot j is its value at ζ^(5^j), ζ = exp(iπ/N). */
export class Embedding {
  readonly #degree: number;
  readonly #cos: Float64Array;
  readonly #sin: Float64Array;
  /** For each slot, the k at which ζ^(2k+1) is its point. */
  readonly #points: Int32Array;

  constructor(degree: number) {
    this.#degree = degree;
    this.#cos = Float64Array.from({ length: degree }, (_, k) => Math.cos((Math.PI * k) / degree));
    this.#sin = Float64Array.from({ length: degree }, (_, k) => Math.sin((Math.PI * k) / degree));
    this.#points = new Int32Array(degree / 2);
    for (let slot = 0, power = 1; slot < degree / 2; slot++, power = (5 * power) % (2 * degree)) {
      this.#points[slot] = power >> 1;
    }
  }

  toSlots(coefficients: Float64Array): Float64Array {
    const re = coefficients.map((value, k) => value * this.#cos[k]);
    const im = coefficients.map((value, k) => value * this.#sin[k]);
    this.#transform(re, im);
    return new Float64Array(this.#degree).map((_, at) => (at % 2 ? im : re)[this.#points[at >> 1]]);
  }

  toCoefficients(slots: Float64Array): Float64Array {
    const [re, im] = [new Float64Array(this.#degree), new Float64Array(this.#degree)];
    this.#points.forEach((point, slot) => {
      re[point] = slots[2 * slot];
      im[point] = -slots[2 * slot + 1];
    });
    this.#transform(re, im);
    // The other half of the points are the conjugates, which double the real part.
    return re.map((value, k) => (2 * (value * this.#cos[k] - im[k] * this.#sin[k])) / this.#degree);
  }

  /** In place, x[k] ← Σ x[n]·exp(2πi·nk/N). */
  #transform(re: Float64Array, im: Float64Array): void {
    const n = this.#degree;
    for (let i = 1, j = 0; i < n; i++) {
      let bit = n >> 1;
      for (; j & bit; bit >>= 1) j ^= bit;
      j |= bit;
      if (i < j) [re[i], re[j], im[i], im[j]] = [re[j], re[i], im[j], im[i]];
    }
    for (let half = 1; half < n; half *= 2) {
      for (let low = 0; low < n; low = (low + half + 1) & ~half) {
        const [high, twiddle] = [low + half, (low & (half - 1)) * (n / half)];
        const x = re[high] * this.#cos[twiddle] - im[high] * this.#sin[twiddle];
        const y = re[high] * this.#sin[twiddle] + im[high] * this.#cos[twiddle];
        re[high] = re[low] - x;
        im[high] = im[low] - y;
        re[low] += x;
        im[low] += y;
      }
    }
  }
}
