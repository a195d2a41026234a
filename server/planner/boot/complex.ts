export interface Complex {
  re: number;
  im: number;
}

export const complex = (re: number, im = 0): Complex => ({ re, im });
export const plus = (a: Complex, b: Complex): Complex => complex(a.re + b.re, a.im + b.im);
export const scaled = (a: Complex, by: number): Complex => complex(a.re * by, a.im * by);
export const times = (a: Complex, b: Complex): Complex =>
  complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
export const over = (a: Complex, b: Complex): Complex =>
  scaled(times(a, complex(b.re, -b.im)), 1 / (b.re ** 2 + b.im ** 2));
