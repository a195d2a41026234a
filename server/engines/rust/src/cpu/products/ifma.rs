//! AVX-512 IFMA adds the low or the high 52 bits of eight products in one instruction.

use super::Arithmetic;
use super::vectors::{Fused, HALF_BITS};
use crate::ring::Prime;

#[derive(Clone, Copy)]
pub struct Halves<V: Fused> {
    vectors: V,
    prime: u64,
    /// 2^52 modulo the prime.
    radix: V::Words,
    /// Shoup's quotients for 1 and for `radix`.
    quotients: [V::Words; 2],
}

impl<V: Fused> Halves<V> {
    #[inline(always)]
    pub fn new(vectors: V, &Prime { value: prime, .. }: &Prime) -> Self {
        let (whole, radix) = ((1 << HALF_BITS) / prime, (1 << HALF_BITS) % prime);
        let quotient = (u128::from(radix) << HALF_BITS) / u128::from(prime);
        let quotients = [vectors.splat(whole), vectors.splat(quotient as u64)];
        Self { vectors, prime, radix: vectors.splat(radix), quotients }
    }
}

impl<V: Fused> Arithmetic for Halves<V> {
    const LANES: usize = V::LANES;
    type Vector = V::Words;
    type Sum = [V::Words; 2];

    #[inline(always)]
    fn load(self, words: &[u64]) -> V::Words {
        V::load(words)
    }

    #[inline(always)]
    fn splat(self, word: u64) -> V::Words {
        self.vectors.splat(word)
    }

    #[inline(always)]
    fn zero(self) -> Self::Sum {
        [self.splat(0); 2]
    }

    #[inline(always)]
    fn add_product(self, [high, low]: Self::Sum, a: V::Words, b: V::Words) -> Self::Sum {
        [self.vectors.add_high_half(high, a, b), self.vectors.add_low_half(low, a, b)]
    }

    /// Each half's quotient is at most one short, so the rest is below four times the prime. The
    /// products read only 52 bits of the low half, whose carries go to the high one.
    #[inline(always)]
    fn reduce(self, [high, low]: Self::Sum, out: &mut [u64]) {
        let (v, prime) = (self.vectors, self.prime);
        let high = v.add(high, v.right(low, HALF_BITS));
        let quotient = v.add_high_half(v.splat(0), low, self.quotients[0]);
        let quotient = v.add_high_half(quotient, high, self.quotients[1]);
        let rest = v.add_low_half(low, high, self.radix);
        let rest = v.add_low_half(rest, quotient, v.splat(prime.wrapping_neg()));
        let rest = v.and(rest, v.splat((1 << HALF_BITS) - 1));
        V::store(v.fold(v.fold(rest, v.splat(2 * prime)), v.splat(prime)), out);
    }
}
