use core::fmt;

use crate::preset::Preset;
use crate::random::{Purpose, SecretSeed, Seed, Stream, sample};
use crate::ring::lanes::Lanes;
use crate::ring::{Coefficients, Evaluations, Ntt, Twiddles, Word};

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
    seed: SecretSeed,
}

impl SecretKey {
    /// The key of this seed, which must come from the platform's secure generator.
    pub fn new(preset: &'static Preset, seed: &Seed) -> Self {
        Self { preset, seed: SecretSeed::new(seed) }
    }

    /// The key's parameters.
    pub fn preset(&self) -> &'static Preset {
        self.preset
    }

    /// The seed itself, for another backend that makes the same keys. It is the whole secret.
    pub fn expose_seed(&self) -> &Seed {
        self.seed.expose()
    }

    /// The public seed of every key's `a`.
    #[cfg(feature = "alloc")]
    #[inline(never)]
    pub fn public_seed(&self) -> Seed {
        self.stream(Purpose::KeySeed, 0).opening()
    }

    pub(crate) fn stream(&self, purpose: Purpose, index: u64) -> Stream<'_> {
        Stream::new(self.seed.expose(), purpose, self.preset, index)
    }

    /// Writes a secret's NTT form into `words`.
    #[inline(never)]
    pub(crate) fn evaluations<'a, W: Word>(
        &self,
        secret: Secret,
        ntt: &Ntt<W, impl Twiddles<W>>,
        words: &'a mut [W],
    ) -> Evaluations<'a, W> {
        self.coefficients(secret, words);
        transform_small(ntt, words)
    }

    /// One of the secrets, in two's complement.
    pub fn coefficients<W: Word>(&self, secret: Secret, words: &mut [W]) {
        let (purpose, weight) = match secret {
            Secret::Main => (Purpose::MainSecret, self.preset.main_weight),
            Secret::Sparse => (Purpose::SparseSecret, self.preset.sparse_weight),
        };
        sample::ternary(self.stream(purpose, 0), weight, words);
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
#[inline(never)]
pub(crate) fn transform_small<'a, W: Word>(
    ntt: &Ntt<W, impl Twiddles<W>>,
    signed: &'a mut [W],
) -> Evaluations<'a, W> {
    let modulus = ntt.modulus();
    for words in signed.as_chunks_mut().0 {
        *words = modulus.lift(Lanes::new(*words)).words();
    }
    ntt.forward(Coefficients(signed))
}
