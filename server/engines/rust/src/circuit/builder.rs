//! Writes a circuit's steps, within the limits that backends rely on.

use std::collections::HashMap;

use super::{
    Circuit, Conversion, Factor, MAX_SOURCES, Source, Step, Target, Term, Value, max_terms,
};
use crate::ring::{PrimeIndex, Ring};

pub struct Builder<'a> {
    pub ring: &'a Ring,
    pub circuit: Circuit,
    scalars: HashMap<u64, Factor>,
    inverses: HashMap<Value, Value>,
}

impl<'a> Builder<'a> {
    pub fn new(ring: &'a Ring) -> Self {
        Self {
            ring,
            circuit: Circuit::default(),
            scalars: HashMap::new(),
            inverses: HashMap::new(),
        }
    }

    pub fn value(&mut self, prime: PrimeIndex) -> Value {
        self.circuit.primes.push(prime);
        self.circuit.primes.len() - 1
    }

    pub fn prime_of(&self, value: Value) -> PrimeIndex {
        self.circuit.primes[value]
    }

    pub fn constant(&mut self, words: Vec<u64>) -> Factor {
        self.circuit.constants.push(words);
        Factor::Constant(self.circuit.constants.len() - 1)
    }

    pub fn scalar(&mut self, residue: u64) -> Factor {
        if residue == 1 {
            return Factor::One;
        }
        let factor =
            self.scalars.get(&residue).copied().unwrap_or_else(|| self.constant(vec![residue]));
        self.scalars.insert(residue, factor);
        factor
    }

    pub fn sum(&mut self, prime: PrimeIndex, terms: Vec<Term>) -> Value {
        self.permuted_sum(prime, terms, 1)
    }

    pub fn permuted_sum(&mut self, prime: PrimeIndex, mut terms: Vec<Term>, element: u32) -> Value {
        let most = max_terms(&self.ring.primes[prime]);
        while terms.len() > most {
            let part = terms.drain(..most).collect();
            terms.push(Term::of(self.sum(prime, part)));
        }
        let out = self.value(prime);
        self.circuit.steps.push(Step::Sum { out, terms, element });
        out
    }

    /// N times a limb's coefficients.
    pub fn inverse(&mut self, arg: Value) -> Value {
        if let Some(&known) = self.inverses.get(&arg) {
            return known;
        }
        let out = self.value(self.prime_of(arg));
        self.circuit.steps.push(Step::Inverse { out, arg });
        self.inverses.insert(arg, out);
        out
    }

    /// Takes coefficients modulo some primes, each times a factor, as the centred integers that
    /// they stand for. Gives their evaluations modulo other primes, each times a factor too.
    pub fn extend(&mut self, from: &[(Value, u64)], to: &[(PrimeIndex, u64)]) -> Vec<Value> {
        let ring = self.ring;
        let primes: Vec<_> = from.iter().map(|&(limb, _)| self.prime_of(limb)).collect();
        let total: u128 = primes.iter().map(|&prime| u128::from(ring.primes[prime].value)).sum();
        assert!(from.len() <= MAX_SOURCES && total >> 62 == 0, "too wide a base to convert from");
        let others = |own: PrimeIndex| primes.iter().copied().filter(move |&prime| prime != own);

        let sources = (from.iter().zip(&primes))
            .map(|(&(limb, factor), &own)| {
                let prime = &ring.primes[own];
                let scale = prime.product(factor, prime.inverse(ring.product(others(own), own)));
                Source { limb, scale }
            })
            .collect();
        let targets: Vec<_> = (to.iter())
            .map(|&(index, factor)| {
                let prime = &ring.primes[index];
                let shares = primes.iter().map(|&own| ring.product(others(own), index));
                let carry = prime.negated(ring.product(primes.iter().copied(), index));
                let weights = shares.chain([carry]).map(|w| prime.product(w, factor)).collect();
                Target { out: self.value(index), weights }
            })
            .collect();
        let converted: Vec<_> = targets.iter().map(|target| target.out).collect();
        self.circuit.steps.push(Step::Convert(Conversion { sources, targets }));
        converted.into_iter().map(|arg| self.forward(arg)).collect()
    }

    /// [`Self::extend`] from evaluations.
    pub fn convert(&mut self, from: &[(Value, u64)], to: &[(PrimeIndex, u64)]) -> Vec<Value> {
        let ring = self.ring;
        let coefficients: Vec<_> = (from.iter())
            .map(|&(limb, factor)| {
                let prime = &ring.primes[self.prime_of(limb)];
                (self.inverse(limb), prime.product(factor, prime.inverse(ring.degree as u64)))
            })
            .collect();
        self.extend(&coefficients, to)
    }

    fn forward(&mut self, arg: Value) -> Value {
        let out = self.value(self.prime_of(arg));
        self.circuit.steps.push(Step::Forward { out, arg });
        out
    }
}
