use crate::error::{Error, Result};
use crate::random::{SecretSeed, Seed};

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

    /// Spends the next `count` counters.
    pub fn skip(&mut self, count: u64) -> Result<()> {
        self.counter = self.counter.checked_add(count).ok_or(Error::Range("the counter"))?;
        Ok(())
    }
}
