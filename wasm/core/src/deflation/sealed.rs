use alloc::vec;
use alloc::vec::Vec;

use super::arcsine::{arcsine_table, grey_levels};
use super::decrypt::unmask;
use super::{Encryptor, Lane};
use crate::error::{Error, Result, ensure};
use crate::random::Seed;
use crate::ring::Word;
use crate::rlwe::SecretKey;
use crate::wire::{Ciphertext, Kind, Packed, Reader, envelope};

const BITS: u32 = 12;

/// Encrypts samples of any length for their owner, as ciphertexts that a server could bootstrap.
pub struct Sealer<W: Word> {
    encryptor: Encryptor<W>,
    table: [u32; 256],
}

impl<W: Word> Sealer<W> {
    /// A sealer under `key`'s sparse secret.
    pub fn new(key: &SecretKey) -> Self {
        // Every call to `seal` replaces these zeros before it encrypts.
        Self { encryptor: Encryptor::new(key, Lane::Boot, &[[0; 32]; 2]), table: arcsine_table() }
    }

    /// Encrypts under `entropy`, which must be fresh from the platform's secure generator.
    pub fn seal(&mut self, samples: &[u8], entropy: &[Seed; 2]) -> Result<Vec<u8>> {
        let preset = self.encryptor.pad.preset;
        self.encryptor.detour(entropy);
        let mut sealed = envelope(Kind::Sealed);
        sealed.push(preset.id);
        sealed.extend((samples.len() as u64).to_le_bytes());
        let runs = samples.chunks(preset.degree());
        sealed.reserve_exact(
            runs.clone().map(|run| Ciphertext::HEADER + Packed::size(BITS, run.len())).sum(),
        );
        for run in runs {
            sealed.extend(self.encryptor.encrypt(run, &self.table, BITS)?);
        }
        Ok(sealed)
    }

    /// Decrypts what [`Self::seal`] made. Under another key the samples are noise.
    pub fn open(&mut self, sealed: &[u8]) -> Result<Vec<u8>> {
        let pad = &mut self.encryptor.pad;
        let (preset, modulus) = (pad.preset, pad.modulus);
        let mut reader = Reader::new(sealed);
        reader.expect(Kind::Sealed, preset)?;
        let count = u64::from_le_bytes(*reader.array()?);
        // A sample takes more than a byte, which bounds the allocation by the input.
        ensure(count <= sealed.len() as u64, Error::Truncated)?;
        let mut samples = vec![0; count as usize];
        let mut first_seed = None;
        for (run, counter) in samples.chunks_mut(preset.degree()).zip(0..) {
            let Ciphertext { counter: found, seed, c0 } = Ciphertext::read(preset, &mut reader)?;
            let in_place = (found, seed, c0.count, c0.bits)
                == (counter, *first_seed.get_or_insert(seed), run.len(), BITS);
            ensure(in_place, Error::Unexpected("a ciphertext"))?;
            unmask(&modulus, &c0, pad.seeded(seed, counter), run, |turn| {
                grey_levels(turn).clamp_to_byte()
            });
        }
        reader.finish().map(|()| samples)
    }
}
