use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::lanes::Lanes;
use super::{Evaluations, Factor, Modulus, Word};

/// A polynomial in NTT form, kept ready for many products. It is wiped when dropped.
pub struct Multiplier<W: Word> {
    modulus: Modulus<W>,
    /// Four values, then their four quotients.
    factors: Zeroizing<Vec<[[W; 4]; 2]>>,
}

impl<W: Word> Multiplier<W> {
    /// Keeps `scale` times the polynomial.
    #[inline(never)]
    pub fn new(modulus: Modulus<W>, polynomial: Evaluations<W>, scale: u64) -> Self {
        let scale = modulus.constant(scale);
        let factors = polynomial.0.as_chunks().0.iter().map(|&words| {
            let factor = modulus.factor(modulus.mul(Lanes::new(words), scale).fold(modulus.q));
            [factor.value.words(), factor.quotient.words()]
        });
        Self { modulus, factors: Zeroizing::new(factors.collect()) }
    }

    /// Multiplies in place. The values come out below 2q.
    #[inline(never)]
    pub fn apply<'a>(&self, other: Evaluations<'a, W>) -> Evaluations<'a, W> {
        let modulus = self.modulus;
        for (words, &[value, quotient]) in other.0.as_chunks_mut().0.iter_mut().zip(&*self.factors)
        {
            let factor = Factor { value: Lanes::new(value), quotient: Lanes::new(quotient) };
            *words = modulus.mul(Lanes::new(*words), factor).words();
        }
        other
    }
}
