use alloc::vec;
use alloc::vec::Vec;

use super::coefficients;
use crate::deflation::compress;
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

    /// Takes a ciphertext modulo the chain's first prime from NTT form to coefficients.
    pub fn coefficients(&self, ciphertext: &mut [u64]) -> Result<()> {
        for limb in self.halves(ciphertext)? {
            coefficients(&self.chain[0], Order::Natural, Evaluations(limb), 1, |residue| residue);
        }
        Ok(())
    }

    /// The reply that carries the first `count` samples of a one-limb ciphertext's coefficients.
    pub fn reply(
        &self,
        ciphertext: &mut [u64],
        counter: u64,
        count: usize,
        bits: [u32; 2],
    ) -> Result<Vec<u8>> {
        let mut message = Vec::new();
        Reply::begin(&mut message, self.preset, counter, count, bits)?;
        let [c0, c1] = self.halves(ciphertext)?;
        let mut samples = boot_order(c0);
        for (words, count, bits) in [(c1, c0.len(), bits[1]), (&mut samples, count, bits[0])] {
            compress(&self.chain[0].modulus(), words, bits);
            Packed::append(&mut message, bits, &words[..count]);
        }
        Ok(message)
    }

    /// `c0` and `c1`, if they are limbs modulo the chain's first prime.
    pub(super) fn halves<'a>(&self, ciphertext: &'a mut [u64]) -> Result<[&'a mut [u64]; 2]> {
        let (degree, prime) = (self.preset.degree(), self.preset.chain[0]);
        let fits = ciphertext.len() == 2 * degree && ciphertext.iter().all(|&word| word < prime);
        ensure(fits, Error::Range("the limb"))?;
        Ok(ciphertext.split_at_mut(degree).into())
    }
}

/// Coefficients in [`Order::HalvesReversed`], which is the order of the boot lane's samples.
fn boot_order(coefficients: &[u64]) -> Vec<u64> {
    let half = coefficients.len() / 2;
    let reversed = |at: usize| ((at as u32).reverse_bits() >> (32 - half.ilog2())) as usize;
    (0..2 * half).map(|at| coefficients[at & half | reversed(at)]).collect()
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
