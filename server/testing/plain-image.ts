/**
 * The pipeline language again, evaluated pixel by pixel on plain frames. It shares no code with
 * the planner, so a definition can be run on both and compared.
 */
class PlainImage {
  /** `read(x, y, channel, time)` works past the edges too. A number has no width. */
  constructor(size, channels, read) {
    [this.size, this.channels] = [size, channels];
    [this.width, this.height] = size ?? [1, 1];
    const known = new Map();
    this.at = (x, y, channel, time) => {
      const [u, v, c, t] = [
        size ? x : 0,
        size ? y : 0,
        channels > 1 ? channel : 0,
        Math.max(0, time),
      ];
      const key = ((t * 64 + c) * 2 ** 15 + v + 4096) * 2 ** 15 + u + 4096;
      if (!known.has(key)) known.set(key, read(u, v, c, t));
      return known.get(key);
    };
  }

  zip(others, apply) {
    const all = [this, ...others].map((operand) => {
      const numbers = [operand].flat();
      return operand.at
        ? operand
        : new PlainImage(undefined, numbers.length, (_x, _y, c) => numbers[c]);
    });
    const [size, channels] = [
      all.find(({ size }) => size)?.size,
      Math.max(...all.map(({ channels }) => channels)),
    ];
    return new PlainImage(size, channels, (...place) =>
      apply(...all.map((image) => image.at(...place))),
    );
  }

  plus = (other) => this.zip([other], (a, b) => a + b);
  minus = (other) => this.zip([other], (a, b) => a - b);
  times = (other) => this.zip([other], (a, b) => a * b);
  over = (other) => this.zip([other], (a, b) => a / b);
  squared = () => this.zip([], (a) => a * a);
  map = (apply) => this.zip([], apply);
  relu = () => this.zip([], (a) => Math.max(0, a));
  threshold = (level) => this.zip([], (a) => Number(a > level));
  max = (...others) =>
    others.length ? this.zip(others, Math.max) : this.across((all) => Math.max(...all));
  argmax = () => this.across((all) => all.indexOf(Math.max(...all)));
  channel = (index) => this.across((all) => all[index]);
  mix = (matrix) =>
    this.across((all, c) => total(all.map((value, k) => value * matrix[c][k])), matrix.length);
  previous = (age = 1) =>
    new PlainImage(this.size, this.channels, (x, y, c, t) => this.at(x, y, c, t - age));
  mean = (region) => this.sum(region).over((region ?? this).width * (region ?? this).height);

  across(apply, channels = 1) {
    return new PlainImage(this.size, channels, (x, y, c, t) =>
      apply(
        upTo(this.channels).map((k) => this.at(x, y, k, t)),
        c,
      ),
    );
  }

  stack(...others) {
    const planes = [this, ...others].flatMap((image) =>
      upTo(image.channels).map((c) => image.channel(c)),
    );
    return new PlainImage(planes.find(({ size }) => size)?.size, planes.length, (x, y, c, t) =>
      planes[c].at(x, y, 0, t),
    );
  }

  convolve(kernel) {
    const [left, top] = [kernel[0].length >> 1, kernel.length >> 1];
    return new PlainImage(this.size, this.channels, (x, y, c, t) =>
      total(
        kernel.map((row, v) =>
          total(
            row.map((weight, u) => weight && weight * this.at(x + u - left, y + v - top, c, t)),
          ),
        ),
      ),
    );
  }

  crop({ x: left, y: top, width, height }) {
    return new PlainImage([width, height], this.channels, (x, y, c, t) =>
      this.at(x + left, y + top, c, t),
    );
  }

  pool(size, stride = size) {
    const cells = (length) => {
      let count = 1;
      while (count * stride < length && (count - 1) * stride + size < length) count++;
      return count;
    };
    return new PlainImage(
      this.size.map(cells),
      this.channels,
      (x, y, c, t) =>
        this.boxSum({ x: x * stride, y: y * stride, width: size, height: size }, c, t) / size ** 2,
    );
  }

  sum(region = { x: 0, y: 0, width: this.width, height: this.height }) {
    return new PlainImage(undefined, this.channels, (_x, _y, c, t) => this.boxSum(region, c, t));
  }

  boxSum({ x, y, width, height }, c, t) {
    return total(
      upTo(height).map((v) => total(upTo(width).map((u) => this.at(x + u, y + v, c, t)))),
    );
  }

  running(update) {
    const next = update(
      new PlainImage(this.size, this.channels, (x, y, c, t) =>
        t === 0 ? this.at(x, y, c, 0) : next.at(x, y, c, t - 1),
      ),
    );
    return next;
  }
}

const upTo = (length) => Array.from({ length }, (_, at) => at);
const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const within = (value, length) => Math.min(length - 1, Math.max(0, value));

/** A definition's results, unrounded, for each moment of `inputs`: a frame, or a list of them. */
export function evaluatePlain(define, inputs) {
  const moments = inputs.map((input) => [input].flat());
  const frames = moments[0].map(
    ({ width, height, channels }, input) =>
      new PlainImage(
        [width, height],
        channels,
        (x, y, c, t) =>
          moments[t][input].data[(within(y, height) * width + within(x, width)) * channels + c],
      ),
  );
  const [first, ...others] = [define(...frames)].flat();
  const { size, width, height, channels, at } = others.length > 0 ? first.stack(...others) : first;
  return moments.map((_, time) => ({
    ...(size ? { width, height, channels } : { width: channels, height: 1, channels: 1 }),
    values: new Float64Array(width * height * channels).map((_, k) => {
      const pixel = Math.floor(k / channels);
      return at(pixel % width, Math.floor(pixel / width), k % channels, time);
    }),
  }));
}
