use alloc::vec;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::Lane;
use crate::preset::Preset;
use crate::random::{Stream, sample};
use crate::ring::lanes::{Lanes, reread};
use crate::ring::{Coefficients, Evaluations, Modulus, Multiplier, Ntt, Word};
use crate::rlwe::{Secret, SecretKey};
use crate::wire::Packed;

/// Multiplies a `c1` by one secret, which is the costly part of encrypting and of decrypting.
/// Each product comes in the lane's order, below 2q.
pub(super) struct Pad<W: Word> {
    pub preset: &'static Preset,
    pub modulus: Modulus<W>,
    lane: Lane,
    ntt: Ntt<W>,
    /// The secret divided by N, so that a product is ready for the inverse transform.
    secret: Multiplier<W>,
    words: Zeroizing<Vec<W>>,
}

impl<W: Word> Pad<W> {
    #[inline(never)]
    pub fn new(key: &SecretKey, secret: Secret, lane: Lane) -> Self {
        let (preset, degree) = (key.preset(), key.preset().degree());
        let modulus = Modulus::new(preset.wire_prime);
        let (ntt, mut words) =
            (Ntt::new(modulus, degree), Zeroizing::new(vec![W::default(); degree]));
        let secret = key.evaluations(secret, &ntt, &mut words);
        let secret = Multiplier::new(modulus, secret, modulus.inverse(degree as u64));
        Self { preset, modulus, lane, ntt, secret, words }
    }

    /// The product with the `c1` that a stream gives.
    pub fn seeded(&mut self, c1: Stream) -> &mut [W] {
        sample::uniform(c1, &self.modulus, &mut self.words);
        self.product()
    }

    /// The product with a `c1` that came in a message.
    pub fn sent(&mut self, c1: &Packed) -> &mut [W] {
        c1.read_turns(0, &mut self.words);
        for words in self.words.as_chunks_mut().0 {
            *words = reread(&self.modulus).at_turn(W::Lanes::new(*words)).words();
        }
        self.ntt.forward(Coefficients(&mut self.words));
        self.product()
    }

    fn product(&mut self) -> &mut [W] {
        self.ntt.inverse_in(self.lane.order(), self.secret.apply(Evaluations(&mut self.words)))
    }
}
