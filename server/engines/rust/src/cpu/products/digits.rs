//! Wide primes on vector units, whose only whole product is of 32 bits. Operands are cut into two
//! digits of 30 bits, so a sum needs no carry until it is reduced. `modulus.wgsl` does the same.

use super::Arithmetic;
use super::vectors::Vectors;
use crate::ring::Prime;

const DIGIT: u32 = 30;

#[derive(Clone, Copy)]
pub struct Digits<V> {
    pub vectors: V,
    pub prime: Prime,
}

impl<V: Vectors> Digits<V> {
    #[inline(always)]
    fn cut(self, words: V::Words) -> [V::Words; 2] {
        let v = self.vectors;
        [v.and(words, v.splat((1 << DIGIT) - 1)), v.right(words, DIGIT)]
    }
}

impl<V: Vectors> Arithmetic for Digits<V> {
    const LANES: usize = V::LANES;
    type Vector = [V::Words; 2];
    /// In units of 1, 2^30 and 2^60.
    type Sum = [V::Words; 3];

    #[inline(always)]
    fn load(self, words: &[u64]) -> Self::Vector {
        self.cut(V::load(words))
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Self::Vector {
        self.cut(self.vectors.splat(word))
    }

    #[inline(always)]
    fn zero(self) -> Self::Sum {
        [self.vectors.splat(0); 3]
    }

    #[inline(always)]
    fn add_product(
        self,
        [low, middle, high]: Self::Sum,
        a: Self::Vector,
        b: Self::Vector,
    ) -> Self::Sum {
        let v = self.vectors;
        [
            v.add(low, v.long_product(a[0], b[0])),
            v.add(middle, v.add(v.long_product(a[0], b[1]), v.long_product(a[1], b[0]))),
            v.add(high, v.long_product(a[1], b[1])),
        ]
    }

    /// As [`Prime::reduce`], with a quotient that is at most four short.
    #[inline(always)]
    fn reduce(self, [low, middle, high]: Self::Sum, out: &mut [u64]) {
        let (v, Prime { value, bits, barrett, .. }) = (self.vectors, self.prime);
        let word = v.add(v.add(low, v.left(middle, DIGIT)), v.left(high, 2 * DIGIT));
        let middle = v.add(middle, v.right(low, DIGIT));
        let top = v.add(v.left(high, 2 * DIGIT + 1 - bits), v.right(middle, bits - 1 - DIGIT));
        let quotient = v.high_product(top, v.splat(barrett));
        let rest = v.sub(word, v.low_product(quotient, v.splat(value)));
        let rest = v.fold(v.fold(rest, v.splat(4 * value)), v.splat(2 * value));
        V::store(v.fold(rest, v.splat(value)), out);
    }
}
