use alloc::vec;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::Lane;
use crate::preset::Preset;
use crate::random::{Stream, sample};
use crate::ring::lanes::{Lanes, reread};
use crate::ring::{Convolver, Form, Modulus, Ntt, Word};
use crate::rlwe::{Secret, SecretKey};
use crate::wire::Packed;

/// Multiplies a `c1` by one secret, which is the costly part of encrypting and of decrypting.
/// Each product comes in the lane's order, below 2q.
pub(super) struct Pad<W: Word> {
    pub preset: &'static Preset,
    pub modulus: Modulus<W>,
    secret: Convolver<W>,
    words: Zeroizing<Vec<W>>,
}

impl<W: Word> Pad<W> {
    /// [`Self::seeded`] needs the form of evaluations, and [`Self::sent`] that of coefficients.
    #[inline(never)]
    pub fn new(key: &SecretKey, secret: Secret, c1: Form, lane: Lane) -> Self {
        let (preset, degree) = (key.preset(), key.preset().degree());
        let modulus = Modulus::new(preset.wire_prime);
        let (ntt, mut words) =
            (Ntt::new(modulus, degree), Zeroizing::new(vec![W::default(); degree]));
        let secret = key.evaluations(secret, &ntt, &mut words);
        Self { preset, modulus, secret: Convolver::new(ntt, secret, c1, lane.order()), words }
    }

    /// The product with the `c1` that a stream gives.
    pub fn seeded(&mut self, c1: Stream) -> &mut [W] {
        self.secret.apply(sample::uniform(c1, &self.modulus, &mut self.words).0);
        &mut self.words
    }

    /// The product with a `c1` that came in a message.
    #[inline(never)]
    pub fn sent(&mut self, c1: &Packed) -> &mut [W] {
        c1.read_turns(0, &mut self.words);
        for words in self.words.as_chunks_mut().0 {
            *words = reread(&self.modulus).at_turn(W::Lanes::new(*words)).words();
        }
        self.secret.apply(&mut self.words);
        &mut self.words
    }
}
