use alloc::vec;
use alloc::vec::Vec;

use super::order::to_sample_order;
use super::{compress, seeded_c1};
use crate::error::{Error, Result, ensure};
use crate::preset::Preset;
use crate::random::Seed;
use crate::ring::lanes::Lanes;
use crate::ring::{Coefficients, Evaluations, ForwardNtt, InverseNtt, Modulus, Word};
use crate::wire::{Packed, Reply};

/// The server's way between the wire and an engine's limbs. It holds no secret.
pub struct Bridge<W: Word> {
    preset: &'static Preset,
    wire: InverseNtt<W>,
    base: InverseNtt<u64>,
    chain: Vec<ForwardNtt<u64>>,
}

impl<W: Word> Bridge<W> {
    /// Builds the tables for a preset's wire prime and chain.
    pub fn new(preset: &'static Preset) -> Self {
        let degree = preset.degree();
        Self {
            preset,
            wire: InverseNtt::new(Modulus::new(preset.wire_prime), degree),
            base: InverseNtt::new(Modulus::new(preset.chain[0]), degree),
            chain: preset.chain.iter().map(|&q| ForwardNtt::new(Modulus::new(q), degree)).collect(),
        }
    }

    /// The centred coefficients of the `c1` that a seed and a counter name.
    pub fn c1(&self, seed: &Seed, counter: u64) -> Vec<i64> {
        let (modulus, mut words) = (self.wire.modulus(), vec![W::default(); self.preset.degree()]);
        let c1 =
            coefficients(&self.wire, seeded_c1(self.preset, &modulus, seed, counter, &mut words));
        centred(c1, modulus.prime())
    }

    /// An integer polynomial modulo the chain's first `limbs` primes, in NTT form: ModRaise.
    pub fn limbs(&self, polynomial: &[i64], limbs: usize) -> Result<Vec<u64>> {
        let degree = self.preset.degree();
        let chain = self.chain.get(..limbs).ok_or(Error::Range("the limb count"))?;
        ensure(polynomial.len() == degree, Error::Range("the polynomial's length"))?;
        let mut out = vec![0; limbs * degree];
        for (ntt, limb) in chain.iter().zip(out.chunks_exact_mut(degree)) {
            let modulus = ntt.modulus();
            for (word, value) in limb.iter_mut().zip(polynomial) {
                *word = value.rem_euclid(modulus.prime() as i64) as u64;
            }
            for words in ntt.apply(Coefficients(limb)).0.as_chunks_mut().0 {
                *words = modulus.reduce(Lanes::new(*words)).words();
            }
        }
        Ok(out)
    }

    /// The centred coefficients of a limb modulo the chain's first prime.
    pub fn polynomial(&self, limb: &mut [u64]) -> Result<Vec<i64>> {
        Ok(centred(self.base_coefficients(limb)?, self.preset.chain[0]))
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

    fn base_coefficients<'a>(&self, limb: &'a mut [u64]) -> Result<Coefficients<'a, u64>> {
        let fits = limb.len() == self.preset.degree()
            && limb.iter().all(|&word| word < self.preset.chain[0]);
        ensure(fits, Error::Range("the limb"))?;
        Ok(coefficients(&self.base, Evaluations(limb)))
    }
}

/// The whole inverse transform, fully reduced.
fn coefficients<'a, W: Word>(
    ntt: &InverseNtt<W>,
    evaluations: Evaluations<'a, W>,
) -> Coefficients<'a, W> {
    let (modulus, Coefficients(words)) = (ntt.modulus(), ntt.apply(evaluations));
    let scale = modulus.constant(modulus.inverse(words.len() as u64));
    for words in words.as_chunks_mut().0 {
        *words = modulus.mul(Lanes::new(*words), scale).fold(modulus.q).words();
    }
    Coefficients(words)
}

fn centred<W: Word>(Coefficients(words): Coefficients<W>, prime: u64) -> Vec<i64> {
    let centre = |word: u64| word as i64 - if word > prime / 2 { prime as i64 } else { 0 };
    words.iter().map(|&word| centre(word.into())).collect()
}
