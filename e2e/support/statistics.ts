const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

export function correlation(xs, ys) {
  if (xs.length !== ys.length) throw new Error(`${xs.length} values against ${ys.length}.`);
  const [a, b] = [xs, ys].map((values) => {
    const centre = mean(values);
    return Float64Array.from(values, (value) => value - centre);
  });
  const moment = (p, q) => mean(p.map((value, at) => value * q[at]));
  return moment(a, b) / Math.sqrt(moment(a, a) * moment(b, b));
}

/** How far values of `bits` bits are from uniform: χ² over 256 bins, in standard deviations. */
export function unevenness(values, bits) {
  const counts = new Float64Array(256);
  for (const value of values) counts[value >> (bits - 8)]++;
  const expected = values.length / 256;
  const chiSquared = counts.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
  return Math.abs(chiSquared - 255) / Math.sqrt(2 * 255);
}
