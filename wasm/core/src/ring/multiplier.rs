use alloc::vec::Vec;
use core::marker::PhantomData;

use zeroize::Zeroizing;

use super::arithmetic::{Arithmetic, Exact};
use super::lanes::Lanes;
use super::{Evaluations, Factor, Modulus, Word};

/// A polynomial in NTT form, kept ready for many products. It is wiped when dropped.
pub struct Multiplier<W: Word, A = Exact> {
    modulus: Modulus<W>,
    /// Four values, then their four quotients.
    factors: Zeroizing<Vec<[[W; 4]; 2]>>,
    arithmetic: PhantomData<A>,
}

impl<W: Word> Multiplier<W> {
    /// Keeps `scale` times the polynomial. Its products come out below 2q.
    #[inline(never)]
    pub fn new(modulus: Modulus<W>, polynomial: Evaluations<W>, scale: u64) -> Self {
        let scale = modulus.constant(scale);
        let factors = polynomial.0.as_chunks().0.iter().map(|&words| {
            let factor = modulus.factor(modulus.mul(Lanes::new(words), scale).fold(modulus.q));
            [factor.value.words(), factor.quotient.words()]
        });
        Self { modulus, factors: Zeroizing::new(factors.collect()), arithmetic: PhantomData }
    }

    /// The same polynomial in another arithmetic, whose scale and offset the caller must undo.
    pub(super) fn convert<A: Arithmetic<W>>(self) -> Multiplier<W, A> {
        let Self { modulus, mut factors, .. } = self;
        for words in factors.iter_mut() {
            let Factor { value, quotient } = A::ready(&modulus, factor(words));
            *words = [value.words(), quotient.words()];
        }
        Multiplier { modulus, factors, arithmetic: PhantomData }
    }
}

impl<W: Word, A: Arithmetic<W>> Multiplier<W, A> {
    /// Multiplies in place.
    #[inline(never)]
    pub fn apply<'a>(&self, other: Evaluations<'a, W>) -> Evaluations<'a, W> {
        let modulus = self.modulus;
        for (words, by) in other.0.as_chunks_mut().0.iter_mut().zip(&*self.factors) {
            *words = A::mul(&modulus, Lanes::new(*words), factor(by)).words();
        }
        other
    }
}

#[inline(always)]
fn factor<W: Word>(&[value, quotient]: &[[W; 4]; 2]) -> Factor<W::Lanes> {
    Factor { value: Lanes::new(value), quotient: Lanes::new(quotient) }
}
