use alloc::boxed::Box;
use alloc::vec;
use core::fmt;

use zeroize::Zeroizing;

use crate::preset::Preset;
use crate::random::{Purpose, Seed, Stream, sample};
use crate::ring::lanes::Lanes;
use crate::ring::{Coefficients, Evaluations, ForwardNtt, Multiplier, Word};

/// One of a key's two ternary polynomials.
#[derive(Clone, Copy)]
pub enum Secret {
    /// The server works and replies under this one.
    Main,
    /// Frames are encrypted under this one. Its low weight keeps the bootstrap short.
    Sparse,
}

/// The seed from which both secrets and every evaluation key follow. It is wiped when dropped.
#[derive(Clone)]
pub struct SecretKey {
    preset: &'static Preset,
    // Boxed, so that moving the key leaves no copy behind.
    seed: Box<Zeroizing<Seed>>,
}

impl SecretKey {
    /// The key of this seed, which must come from the platform's secure generator.
    pub fn new(preset: &'static Preset, seed: &Seed) -> Self {
        Self { preset, seed: Box::new(Zeroizing::new(*seed)) }
    }

    /// The key's parameters.
    pub fn preset(&self) -> &'static Preset {
        self.preset
    }

    /// The seed itself, for another backend that makes the same keys. It is the whole secret.
    pub fn expose_seed(&self) -> &Seed {
        &self.seed
    }

    /// The public seed of every key's `a`.
    pub(super) fn public_seed(&self) -> Seed {
        let mut words = [0; Stream::BATCH];
        self.stream(Purpose::KeySeed, 0).fill(0, &mut words);
        bytemuck::cast(words.as_chunks::<8>().0[0])
    }

    pub(crate) fn stream(&self, purpose: Purpose, index: u64) -> Stream<'_> {
        Stream::new(&self.seed, purpose, self.preset, index)
    }

    /// Writes a secret's NTT form into `words`.
    pub(crate) fn evaluations<'a, W: Word>(
        &self,
        secret: Secret,
        ntt: &ForwardNtt<W>,
        words: &'a mut [W],
    ) -> Evaluations<'a, W> {
        let (purpose, weight) = match secret {
            Secret::Main => (Purpose::MainSecret, self.preset.main_weight),
            Secret::Sparse => (Purpose::SparseSecret, self.preset.sparse_weight),
        };
        sample::ternary(self.stream(purpose, 0), weight, words);
        transform_small(ntt, words)
    }

    /// A secret divided by N, so that its product with c1 is ready for the inverse transform.
    pub(crate) fn multiplier<W: Word>(&self, secret: Secret, ntt: &ForwardNtt<W>) -> Multiplier<W> {
        let (modulus, degree) = (ntt.modulus(), self.preset.degree());
        let mut words = Zeroizing::new(vec![W::default(); degree]);
        Multiplier::new(
            modulus,
            self.evaluations(secret, ntt, &mut words),
            modulus.inverse(degree as u64),
        )
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("SecretKey")
            .field("preset", &self.preset.name)
            .finish_non_exhaustive()
    }
}

/// The NTT form of a polynomial with small signed coefficients.
pub(crate) fn transform_small<'a, W: Word>(
    ntt: &ForwardNtt<W>,
    signed: &'a mut [W],
) -> Evaluations<'a, W> {
    let modulus = ntt.modulus();
    for words in signed.as_chunks_mut().0 {
        *words = modulus.lift(Lanes::new(*words)).words();
    }
    ntt.apply(Coefficients(signed))
}
