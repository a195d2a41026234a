//! One prime, with the constants that both backends reduce by.

use veilcast_core::ring::Modulus;

/// The fraction bits of [`Prime::fraction`].
pub const FRACTION_BITS: u32 = 59;

#[derive(Clone, Copy)]
pub struct Prime {
    pub value: u64,
    pub bits: u32,
    /// ⌊2^(63 + bits) / value⌋.
    pub barrett: u64,
    /// ⌊2^(27 + bits) / value⌋.
    pub reciprocal: u32,
    pub modulus: Modulus<u64>,
}

impl Prime {
    pub fn new(value: u64) -> Self {
        let bits = value.ilog2() + 1;
        let barrett = ((1u128 << (63 + bits)) / u128::from(value)) as u64;
        let reciprocal = (barrett >> 36) as u32;
        Self { value, bits, barrett, reciprocal, modulus: Modulus::new(value) }
    }

    /// For a sum below 2^63 times the prime. The estimate of the quotient is at most two short.
    #[inline(always)]
    pub fn reduce(&self, sum: u128) -> u64 {
        let top = (sum >> ((self.bits - 1) & 63)) as u64;
        let quotient = ((u128::from(top) * u128::from(self.barrett)) >> 64) as u64;
        let rest = (sum as u64).wrapping_sub(quotient.wrapping_mul(self.value));
        let rest = rest.min(rest.wrapping_sub(self.value));
        rest.min(rest.wrapping_sub(self.value))
    }

    #[inline(always)]
    pub fn product(&self, a: u64, b: u64) -> u64 {
        self.reduce(u128::from(a) * u128::from(b))
    }

    pub fn product_of(&self, factors: impl IntoIterator<Item = u64>) -> u64 {
        factors.into_iter().fold(1, |product, factor| self.product(product, factor))
    }

    pub fn inverse(&self, value: u64) -> u64 {
        self.modulus.inverse(value)
    }

    pub fn negated(&self, value: u64) -> u64 {
        self.product(value, self.value - 1)
    }

    /// residue / value to within 2^−26, in fixed point.
    #[inline(always)]
    pub fn fraction(&self, residue: u64) -> u64 {
        (residue << (64 - self.bits) >> 32) * u64::from(self.reciprocal)
    }
}
