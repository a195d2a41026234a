//! Hybrid key switching.
//!
//! A key's digit is P·old on that digit's limbs, for all the special primes P. Few limbs need only
//! some of them, P′: dividing the digits by the rest, P″, makes the same key serve modulo Q·P′.

use super::builder::Builder;
use super::polynomial::Polynomial;
use super::{Factor, Term, Value};
use crate::ring::{PrimeIndex, Ring};

/// By how much P′ must pass a digit, for the key's error to be no more than the rounding's.
const MARGIN_BITS: u32 = 5;

impl Ring {
    /// Where a limb lies in a key. Half 0 is `b`, and half 1 is `a`. Limbs of the chain are kept
    /// divided by P.
    pub fn key_limb(&self, half: usize, digit: usize, prime: PrimeIndex) -> usize {
        (prime * self.digits + digit) * 2 + half
    }

    /// The special primes that a key switch of this many limbs uses.
    pub fn special_for(&self, limbs: usize) -> usize {
        let digits = self.primes[..limbs].chunks(self.depth / self.digits);
        let widest = digits.map(|digit| digit.iter().map(|prime| prime.bits).sum::<u32>()).max();
        let mut missing = widest.unwrap_or(0) + MARGIN_BITS;
        let needed = self.primes[self.special()].iter().take_while(|prime| {
            let needed = missing > 0;
            missing = missing.saturating_sub(prime.bits);
            needed
        });
        needed.count()
    }
}

impl Builder<'_> {
    /// `addends` plus the two halves that stand for `limbs` times the key's old secret, and then
    /// the key's automorphism. An addend is settled, or owes as many special primes as the result.
    pub fn switch(
        &mut self,
        limbs: &[Value],
        key: usize,
        addends: [&Polynomial; 2],
    ) -> [Polynomial; 2] {
        let ring = self.ring;
        let size = [limbs.len(), ring.special_for(limbs.len())];
        let digits = self.digits(limbs, size[1]);
        [0, 1].map(|half| {
            self.polynomial(size, ring.elements[key], |_, prime| {
                let products = digits.iter().enumerate().filter_map(|(digit, raised)| {
                    let factor = Factor::Key { key, limb: ring.key_limb(half, digit, prime) };
                    Some(Term::new(raised.at(prime, ring.depth)?, factor))
                });
                products.chain(addends[half].at(prime, ring.depth).map(Term::of)).collect()
            })
        })
    }

    /// Each digit modulo every prime in use, times P″ on the chain.
    fn digits(&mut self, limbs: &[Value], special: usize) -> Vec<Polynomial> {
        let ring = self.ring;
        let unused = |at| ring.product(ring.special().skip(special), at);
        let run = ring.depth / ring.digits;
        (0..limbs.len().div_ceil(run))
            .map(|digit| {
                let own = digit * run..limbs.len().min((digit + 1) * run);
                let from: Vec<_> = own
                    .clone()
                    .map(|at| (limbs[at], ring.primes[at].inverse(unused(at))))
                    .collect();
                let to: Vec<_> = ((0..limbs.len()).filter(|at| !own.contains(at)))
                    .map(|at| (at, unused(at)))
                    .chain(ring.special().take(special).map(|at| (at, 1)))
                    .collect();
                let mut raised = self.convert(&from, &to);
                raised.splice(own.start..own.start, limbs[own].iter().copied());
                Polynomial { excess: raised.split_off(limbs.len()), limbs: raised }
            })
            .collect()
    }
}
