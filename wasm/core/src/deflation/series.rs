use crate::error::{Error, Result};
use crate::preset::Preset;
use crate::random::{SecretSeed, Seed};
use crate::wire::{Ciphertext, PublicCiphertext, Sink};

/// The randomness of a run of ciphertexts. Its counter only rises, so none is used twice.
pub struct Series {
    seed: Seed,
    error_seed: SecretSeed,
    counter: u64,
}

impl Series {
    pub(super) fn new(seed: &Seed, error_seed: &Seed) -> Self {
        Self { seed: *seed, error_seed: SecretSeed::new(error_seed), counter: 0 }
    }

    /// The public seed: of every `c1`, or of a public key's `a`.
    pub fn seed(&self) -> &Seed {
        &self.seed
    }

    /// The secret seed, for another backend that makes the same ciphertexts. It opens all of them.
    pub fn expose_error_seed(&self) -> &Seed {
        self.error_seed.expose()
    }

    /// The next ciphertext's counter.
    pub fn counter(&self) -> u64 {
        self.counter
    }

    /// Writes the header of the next ciphertext under the secret key, and spends its counter.
    pub fn begin(
        &mut self,
        preset: &Preset,
        count: usize,
        bits: u32,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        Ciphertext::begin(sink, preset, self.counter, count, bits, &self.seed)?;
        self.skip(1)
    }

    /// [`Self::begin`] under a public key.
    pub fn begin_public(
        &mut self,
        preset: &Preset,
        count: usize,
        bits: [u32; 2],
        sink: &mut dyn Sink,
    ) -> Result<()> {
        PublicCiphertext::begin(sink, preset, self.counter, count, bits)?;
        self.skip(1)
    }

    #[cfg(feature = "alloc")]
    pub(super) fn replace_error_seed(&mut self, error_seed: &Seed) {
        self.error_seed = SecretSeed::new(error_seed);
    }

    /// Spends the next `count` counters.
    pub fn skip(&mut self, count: u64) -> Result<()> {
        self.counter = self.counter.checked_add(count).ok_or(Error::Range("the counter"))?;
        Ok(())
    }
}
