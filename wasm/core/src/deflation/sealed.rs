use alloc::vec;
use alloc::vec::Vec;

use super::arcsine::{arcsine_table, grey_levels};
use super::decrypt::unmask;
use super::{Encryptor, Lane};
use crate::error::{Error, Result, ensure};
use crate::preset::Preset;
use crate::random::Seed;
use crate::ring::{ForwardNtt, Word};
use crate::rlwe::SecretKey;
use crate::wire::{Ciphertext, Kind, PublicCiphertext, Reader, Reply, envelope};

const BITS: u32 = 12;
/// The widths of `c0` and `c1` with a public key.
pub(super) const PUBLIC_BITS: [u32; 2] = [BITS, 16];

/// Encrypts samples of any length for their owner, as ciphertexts that a server could bootstrap.
pub struct Sealer<W: Word> {
    encryptor: Encryptor<W>,
    /// Only what a public key sealed needs this.
    forward: Option<ForwardNtt<W>>,
    table: [u32; 256],
}

impl<W: Word> Sealer<W> {
    /// A sealer under `key`'s sparse secret.
    pub fn new(key: &SecretKey) -> Self {
        // Every call to `seal` replaces these zeros before it encrypts.
        Self {
            encryptor: Encryptor::new(key, Lane::Boot, &[[0; 32]; 2]),
            forward: None,
            table: arcsine_table(),
        }
    }

    /// Encrypts under `entropy`, which must be fresh from the platform's secure generator.
    pub fn seal(&mut self, samples: &[u8], entropy: &[Seed; 2]) -> Result<Vec<u8>> {
        let preset = self.encryptor.pad.preset;
        self.encryptor.detour(entropy);
        seal(preset, samples, &mut |run| self.encryptor.encrypt(run, &self.table, BITS))
    }

    /// Decrypts what [`Self::seal`] made, or the key's public key sealed. Under another key the samples are noise.
    pub fn open(&mut self, sealed: &[u8]) -> Result<Vec<u8>> {
        let pad = &mut self.encryptor.pad;
        let (preset, modulus) = (pad.preset, pad.modulus);
        let mut reader = Reader::new(sealed);
        reader.expect(Kind::Sealed, preset)?;
        let count = u64::from_le_bytes(*reader.array()?);
        // A sample takes more than a byte, which bounds the allocation by the input.
        ensure(count <= sealed.len() as u64, Error::Truncated)?;
        let mut samples = vec![0; count as usize];
        let public = Reader::new(reader.rest()).kind() == Ok(Kind::PublicCiphertext);
        let mut first_seed = None;
        for (run, counter) in samples.chunks_mut(preset.degree()).zip(0..) {
            let (in_place, c0, pad) = if public {
                let Reply { counter: found, c1, c0 } =
                    PublicCiphertext::read(preset, &mut reader)?.0;
                let widths = PublicCiphertext::widths(preset, PUBLIC_BITS);
                let forward =
                    self.forward.get_or_insert_with(|| ForwardNtt::new(modulus, preset.degree()));
                ((found, [c0.bits, c1.bits]) == (counter, widths), c0, pad.sent(&c1, forward))
            } else {
                let Ciphertext { counter: found, seed, c0 } =
                    Ciphertext::read(preset, &mut reader)?;
                let wanted = (counter, *first_seed.get_or_insert(seed), BITS);
                ((found, seed, c0.bits) == wanted, c0, pad.seeded(seed, counter))
            };
            ensure(in_place && c0.count == run.len(), Error::Unexpected("a ciphertext"))?;
            unmask(&modulus, &c0, pad, run, |turn| grey_levels(turn).clamp_to_byte());
        }
        reader.finish().map(|()| samples)
    }
}

/// A sealed message of what `encrypt` makes of each N samples.
pub(super) fn seal(
    preset: &Preset,
    samples: &[u8],
    encrypt: &mut dyn FnMut(&[u8]) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let mut sealed = envelope(Kind::Sealed);
    sealed.push(preset.id);
    sealed.extend((samples.len() as u64).to_le_bytes());
    let runs = samples.chunks(preset.degree());
    for (at, run) in runs.clone().enumerate() {
        let ciphertext = encrypt(run)?;
        if at == 0 {
            sealed.reserve_exact(runs.len() * ciphertext.len());
        }
        sealed.extend(ciphertext);
    }
    Ok(sealed)
}
