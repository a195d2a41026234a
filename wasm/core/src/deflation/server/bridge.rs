use alloc::vec;
use alloc::vec::Vec;

use super::coefficients;
use crate::deflation::{Lane, compress};
use crate::error::{Error, Result, ensure};
use crate::preset::Preset;
use crate::ring::lanes::Lanes;
use crate::ring::{Coefficients, Evaluations, Modulus, Ntt, Order};
use crate::wire::{Packed, Reply};

/// The way between the wire and an engine's limbs.
pub struct Bridge {
    pub(super) preset: &'static Preset,
    pub(super) chain: Vec<Ntt<u64>>,
}

impl Bridge {
    /// Builds the tables for a preset's chain.
    pub fn new(preset: &'static Preset) -> Self {
        let degree = preset.degree();
        Self {
            preset,
            chain: preset.chain.iter().map(|&q| Ntt::new(Modulus::new(q), degree)).collect(),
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
        Ok(self.base_coefficients(limb, Order::Natural)?.iter().map(centre).collect())
    }

    /// The reply that carries the first `count` samples of a one-limb ciphertext.
    pub fn reply(
        &self,
        ciphertext: &mut [u64],
        counter: u64,
        count: usize,
        bits: [u32; 2],
    ) -> Result<Vec<u8>> {
        let mut message = Vec::new();
        Reply::begin(&mut message, self.preset, counter, count, bits)?;
        let (c0, c1) = ciphertext.split_at_mut(ciphertext.len() / 2);
        let parts = [
            (c1, Order::Natural, self.preset.degree(), bits[1]),
            (c0, Lane::Boot.order(), count, bits[0]),
        ];
        for (limb, order, count, bits) in parts {
            let words = self.base_coefficients(limb, order)?;
            compress(&self.chain[0].modulus(), words, bits);
            Packed::append(&mut message, bits, &words[..count]);
        }
        Ok(message)
    }

    pub(super) fn base_coefficients<'a>(
        &self,
        limb: &'a mut [u64],
        order: Order,
    ) -> Result<&'a mut [u64]> {
        let fits = limb.len() == self.preset.degree()
            && limb.iter().all(|&word| word < self.preset.chain[0]);
        ensure(fits, Error::Range("the limb"))?;
        Ok(coefficients(&self.chain[0], order, Evaluations(limb), 1, |residue| residue))
    }
}

/// An integer polynomial's NTT form, fully reduced.
pub(super) fn transform(ntt: &Ntt<u64>, polynomial: &[i64], limb: &mut [u64]) {
    let modulus = ntt.modulus();
    for (word, value) in limb.iter_mut().zip(polynomial) {
        *word = value.rem_euclid(modulus.prime() as i64) as u64;
    }
    for words in ntt.forward(Coefficients(limb)).0.as_chunks_mut().0 {
        *words = modulus.reduce(Lanes::new(*words)).words();
    }
}
