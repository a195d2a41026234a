use alloc::vec;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::order::to_sample_order;
use super::{Lane, seeded_c1};
use crate::preset::Preset;
use crate::random::Seed;
use crate::ring::lanes::{Lanes, reread};
use crate::ring::{Coefficients, Evaluations, ForwardNtt, InverseNtt, Modulus, Multiplier, Word};
use crate::rlwe::{Secret, SecretKey};
use crate::wire::Packed;

/// Multiplies a `c1` by one secret, which is the costly part of encrypting and of decrypting.
pub(super) struct Pad<W: Word> {
    pub preset: &'static Preset,
    pub modulus: Modulus<W>,
    lane: Lane,
    inverse: InverseNtt<W>,
    secret: Multiplier<W>,
    c1: Zeroizing<Vec<W>>,
    samples: Zeroizing<Vec<W>>,
}

impl<W: Word> Pad<W> {
    pub fn new(key: &SecretKey, secret: Secret, lane: Lane, forward: &ForwardNtt<W>) -> Self {
        let (preset, modulus) = (key.preset(), forward.modulus());
        let scratch = || Zeroizing::new(vec![W::default(); preset.degree()]);
        let inverse = InverseNtt::new(modulus, preset.degree());
        Self {
            preset,
            modulus,
            lane,
            inverse,
            secret: key.multiplier(secret, forward),
            c1: scratch(),
            samples: scratch(),
        }
    }

    /// The sparse secret's pad.
    pub fn sparse(key: &SecretKey, lane: Lane) -> Self {
        let preset = key.preset();
        Self::new(
            key,
            Secret::Sparse,
            lane,
            &ForwardNtt::new(Modulus::new(preset.wire_prime), preset.degree()),
        )
    }

    /// c1·s in the lane's order, below 2q, for the `c1` that `fill` writes.
    pub fn of(&mut self, fill: impl FnOnce(&mut [W]) -> Evaluations<W>) -> &mut [W] {
        let product = self.secret.apply(fill(&mut self.c1));
        let coefficients = self.inverse.apply(product);
        if self.lane == Lane::Live {
            return coefficients.0;
        }
        to_sample_order(coefficients, &mut self.samples);
        &mut self.samples
    }

    /// [`Self::of`] for a `c1` that came in a message.
    pub fn sent(&mut self, c1: &Packed, forward: &ForwardNtt<W>) -> &mut [W] {
        let modulus = self.modulus;
        self.of(|words| {
            c1.read_turns(0, words);
            for words in words.as_chunks_mut().0 {
                *words = reread(&modulus).at_turn(W::Lanes::new(*words)).words();
            }
            forward.apply(Coefficients(words))
        })
    }

    /// [`Self::of`] for the `c1` of a seed and a counter.
    pub fn seeded(&mut self, seed: &Seed, counter: u64) -> &mut [W] {
        let (preset, modulus) = (self.preset, self.modulus);
        self.of(|words| seeded_c1(preset, &modulus, seed, counter, words))
    }
}
