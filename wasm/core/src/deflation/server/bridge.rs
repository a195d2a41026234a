use alloc::vec;
use alloc::vec::Vec;

use super::coefficients;
use crate::deflation::compress;
use crate::deflation::order::to_sample_order;
use crate::error::{Error, Result, ensure};
use crate::preset::Preset;
use crate::ring::lanes::Lanes;
use crate::ring::{Coefficients, Evaluations, ForwardNtt, InverseNtt, Modulus};
use crate::wire::{Packed, Reply};

/// The way between the wire and an engine's limbs.
pub struct Bridge {
    pub(super) preset: &'static Preset,
    pub(super) base: InverseNtt<u64>,
    chain: Vec<ForwardNtt<u64>>,
}

impl Bridge {
    /// Builds the tables for a preset's chain.
    pub fn new(preset: &'static Preset) -> Self {
        let degree = preset.degree();
        Self {
            preset,
            base: InverseNtt::new(Modulus::new(preset.chain[0]), degree),
            chain: preset.chain.iter().map(|&q| ForwardNtt::new(Modulus::new(q), degree)).collect(),
        }
    }

    /// Integer polynomials modulo the chain's first `limbs` primes, in NTT form: ModRaise.
    pub fn limbs(&self, polynomials: &[i64], limbs: usize) -> Result<Vec<u64>> {
        let degree = self.preset.degree();
        let chain = self.chain.get(..limbs).ok_or(Error::Range("the limb count"))?;
        ensure(polynomials.len().is_multiple_of(degree), Error::Range("a polynomial's length"))?;
        let mut out = vec![0; limbs * polynomials.len()];
        for (at, limb) in out.chunks_exact_mut(degree).enumerate() {
            transform(&chain[at % limbs], &polynomials[at / limbs * degree..], limb);
        }
        Ok(out)
    }

    /// The centred coefficients of a limb modulo the chain's first prime.
    pub fn polynomial(&self, limb: &mut [u64]) -> Result<Vec<i64>> {
        let prime = self.preset.chain[0];
        let centre = |&word: &u64| word as i64 - if word > prime / 2 { prime as i64 } else { 0 };
        Ok(self.base_coefficients(limb)?.0.iter().map(centre).collect())
    }

    /// The reply that carries the first `count` samples of a one-limb ciphertext.
    pub fn reply(
        &self,
        ciphertext: &mut [u64],
        counter: u64,
        count: usize,
        bits: [u32; 2],
    ) -> Result<Vec<u8>> {
        let mut message = Reply::begin(self.preset, counter, count, bits)?;
        let (c0, c1) = ciphertext.split_at_mut(ciphertext.len() / 2);
        let mut append = |words: &mut [u64], count: usize, bits: u32| {
            for words in words.as_chunks_mut().0 {
                *words = compress(&self.base.modulus(), Lanes::new(*words), bits).words();
            }
            Packed::append(&mut message, bits, &words[..count]);
        };
        append(self.base_coefficients(c1)?.0, self.preset.degree(), bits[1]);
        to_sample_order(self.base_coefficients(c0)?, c1);
        append(c1, count, bits[0]);
        Ok(message)
    }

    pub(super) fn base_coefficients<'a>(
        &self,
        limb: &'a mut [u64],
    ) -> Result<Coefficients<'a, u64>> {
        let fits = limb.len() == self.preset.degree()
            && limb.iter().all(|&word| word < self.preset.chain[0]);
        ensure(fits, Error::Range("the limb"))?;
        Ok(coefficients(&self.base, Evaluations(limb), 1))
    }
}

/// An integer polynomial's NTT form, fully reduced.
pub(super) fn transform(ntt: &ForwardNtt<u64>, polynomial: &[i64], limb: &mut [u64]) {
    let modulus = ntt.modulus();
    for (word, value) in limb.iter_mut().zip(polynomial) {
        *word = value.rem_euclid(modulus.prime() as i64) as u64;
    }
    for words in ntt.apply(Coefficients(limb)).0.as_chunks_mut().0 {
        *words = modulus.reduce(Lanes::new(*words)).words();
    }
}
