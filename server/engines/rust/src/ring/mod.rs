//! The primes that an engine works modulo, and the order of a limb's evaluations.
//!
//! Entry i of a limb is the polynomial's value at ψ^(2·rev(i) + 1), as in `docs/formats.md`, but ψ
//! is the root that `tfhe-ntt` picks. Keys are reordered as they are loaded.

mod prime;
mod transform;

use std::ops::Range;

use anyhow::{Result, ensure};
pub use prime::{FRACTION_BITS, Prime};
use rayon::prelude::*;
pub use transform::Transform;
use veilcast_core::preset::Preset;
use veilcast_core::ring::{automorphism, smallest_root};
use veilcast_core::rlwe::EvaluationKey;

/// A prime's number: the chain's from 0, and then the special primes'.
pub type PrimeIndex = usize;

/// A ring, as plain data.
pub struct Parameters {
    pub degree: usize,
    pub chain: Vec<u64>,
    pub special: Vec<u64>,
    pub digits: usize,
    /// For each key, the k of its automorphism X → X^k, which is 1 if it permutes nothing.
    pub elements: Vec<u32>,
}

impl From<&Preset> for Parameters {
    fn from(preset: &Preset) -> Self {
        Self {
            degree: preset.degree(),
            chain: preset.chain.into(),
            special: preset.special.into(),
            digits: preset.digits,
            elements: EvaluationKey::all(preset).map(EvaluationKey::element).collect(),
        }
    }
}

pub struct Ring {
    pub degree: usize,
    pub primes: Vec<Prime>,
    pub transforms: Vec<Transform>,
    /// Each transform's ψ.
    pub roots: Vec<u64>,
    /// The number of primes in the chain.
    pub depth: usize,
    pub digits: usize,
    pub elements: Vec<u32>,
    /// Each ψ as a power of the formats' root.
    root_exponents: Vec<u32>,
}

impl Ring {
    pub fn new(parameters: Parameters) -> Result<Self> {
        let Parameters { degree, chain, special, digits, elements } = parameters;
        ensure!((2048..=65536).contains(&degree), "the degree is out of range");
        let primes: Vec<_> = chain.iter().chain(&special).map(|&q| Prime::new(q)).collect();
        ensure!(primes.iter().all(|prime| prime.bits <= 60), "a prime is too wide");
        let transforms: Vec<_> =
            primes.par_iter().map(|q| Transform::new(degree, q.value)).collect::<Result<_>>()?;
        let (roots, root_exponents) = (primes.par_iter().zip(&transforms))
            .map(|(prime, transform)| root_of(prime, transform, degree))
            .unzip();
        let depth = chain.len();
        Ok(Self { degree, primes, transforms, roots, depth, digits, elements, root_exponents })
    }

    pub fn special(&self) -> Range<PrimeIndex> {
        self.depth..self.primes.len()
    }

    /// The product of some primes, modulo another.
    pub fn product(&self, of: impl IntoIterator<Item = PrimeIndex>, modulo: PrimeIndex) -> u64 {
        self.primes[modulo].product_of(of.into_iter().map(|index| self.primes[index].value))
    }

    /// For each entry of a limb, its place in the formats' order.
    pub fn places(&self, prime: PrimeIndex) -> impl Iterator<Item = usize> + use<> {
        automorphism(self.degree, self.root_exponents[prime])
    }
}

fn root_of(prime: &Prime, transform: &Transform, degree: usize) -> (u64, u32) {
    let mut x = vec![0; degree];
    x[1] = 1;
    transform.forward(&mut x);
    let standard = smallest_root(&prime.modulus, degree);
    let powers = std::iter::successors(Some(1), |&power| Some(prime.product(power, standard)));
    let exponent = powers.take(2 * degree).position(|power| power == x[0]);
    (x[0], exponent.expect("a primitive root gives every other") as u32)
}
