//! Half of a ciphertext, which may still owe the division that ends a key switch.
//!
//! A key switch gives X modulo Q·P, and wants X/P rounded. Rounding takes a base conversion and a
//! transform of every limb. But X is linear, so sums, automorphisms and products with plaintexts
//! can come first, and one rounding then serves them all, and a rescale as well.

use super::builder::Builder;
use super::{Term, Value};
use crate::ring::PrimeIndex;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Polynomial {
    /// X/P modulo the chain's first primes.
    pub limbs: Vec<Value>,
    /// X modulo the first special primes, whose product is P. With none, nothing is owed.
    pub excess: Vec<Value>,
}

impl Polynomial {
    pub fn settled(limbs: Vec<Value>) -> Self {
        Self { limbs, excess: Vec::new() }
    }

    /// Its limb for a prime. Modulo a special prime, a settled polynomial's X is zero.
    pub fn at(&self, prime: PrimeIndex, depth: usize) -> Option<Value> {
        match prime.checked_sub(depth) {
            None => self.limbs.get(prime).copied(),
            Some(special) => self.excess.get(special).copied(),
        }
    }
}

impl Builder<'_> {
    /// The polynomial whose limb for each prime is a sum, followed by an automorphism.
    pub fn polynomial(
        &mut self,
        [limbs, excess]: [usize; 2],
        element: u32,
        mut terms: impl FnMut(&mut Self, PrimeIndex) -> Vec<Term>,
    ) -> Polynomial {
        let special = self.ring.special().take(excess);
        let mut limb = |prime| {
            let terms = terms(self, prime);
            self.permuted_sum(prime, terms, element)
        };
        Polynomial {
            limbs: (0..limbs).map(&mut limb).collect(),
            excess: special.map(limb).collect(),
        }
    }

    /// Pays what is owed and divides by the primes past the first `kept`, with one exact rounding.
    pub fn divide(&mut self, Polynomial { limbs, excess }: &Polynomial, kept: usize) -> Vec<Value> {
        let ring = self.ring;
        let (special, dropped) = (ring.special().take(excess.len()), kept..limbs.len());
        let from: Vec<_> = (excess.iter().map(|&limb| (limb, 1)))
            .chain(dropped.clone().map(|at| (limbs[at], ring.product(special.clone(), at))))
            .collect();
        if from.is_empty() {
            return limbs.clone();
        }
        let to: Vec<_> = (ring.primes[..kept].iter().enumerate())
            .map(|(at, prime)| {
                let divisor = ring.product(special.clone().chain(dropped.clone()), at);
                (at, prime.negated(prime.inverse(divisor)))
            })
            .collect();
        (self.convert(&from, &to).into_iter().enumerate())
            .map(|(at, remainder)| {
                let share = self.scalar(ring.primes[at].inverse(ring.product(dropped.clone(), at)));
                self.sum(at, vec![Term::new(limbs[at], share), Term::of(remainder)])
            })
            .collect()
    }
}
