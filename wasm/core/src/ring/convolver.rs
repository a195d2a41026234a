use alloc::vec;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::arithmetic::Arithmetic;
use super::lanes::Lanes;
use super::twiddles::Table;
use super::{Coefficients, Evaluations, Multiplier, Ntt, Order, Word};

/// The form in which a polynomial is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Form {
    Coefficients,
    Evaluations,
}

/// Multiplies by one polynomial, in the word's fastest arithmetic. It is wiped when dropped.
pub struct Convolver<W: Word> {
    ntt: Ntt<W, Table<W>, W::Fastest>,
    multiplier: Multiplier<W, W::Fastest>,
    from: Form,
    to: Order,
    /// Minus what the arithmetic makes of zero, in `[q + 2^16, 2q + 2^16)`. Empty if it is exact.
    correction: Zeroizing<Vec<W>>,
}

impl<W: Word> Convolver<W> {
    /// Keeps a polynomial, whose partners will come in one form and products go in one order.
    pub fn new(ntt: Ntt<W>, polynomial: Evaluations<W>, from: Form, to: Order) -> Self {
        let (modulus, degree) = (ntt.modulus(), polynomial.0.len());
        let transforms = if from == Form::Coefficients { 2 } else { 1 };
        let shift = W::Fastest::SHIFT * u64::from(1 + transforms * degree.ilog2());
        let scale = modulus.product(modulus.power(2, shift), modulus.inverse(degree as u64));
        let multiplier = Multiplier::new(modulus, polynomial, scale).convert();
        let mut new =
            Self { ntt: ntt.convert(), multiplier, from, to, correction: Vec::new().into() };
        if shift != 0 {
            let mut zero = Zeroizing::new(vec![W::default(); degree]);
            new.apply(&mut zero);
            let margin = W::Lanes::splat(W::truncate(1 << 16));
            for words in zero.as_chunks_mut().0 {
                let negated = modulus.reduce(modulus.twice - margin - Lanes::new(*words));
                *words = (negated + modulus.q + margin).words();
            }
            new.correction = zero;
        }
        new
    }

    /// Takes residues below q, and leaves the product's coefficients below 2q.
    #[inline(never)]
    pub fn apply(&self, words: &mut [W]) {
        if self.from == Form::Coefficients {
            self.ntt.forward(Coefficients(words));
        }
        self.ntt.inverse_in(self.to, self.multiplier.apply(Evaluations(words)));
        let twice = self.ntt.modulus().twice;
        for (words, &by) in words.as_chunks_mut().0.iter_mut().zip(self.correction.as_chunks().0) {
            *words = (W::Lanes::new(*words) + Lanes::new(by)).fold(twice).words();
        }
    }
}
