use alloc::vec;
use alloc::vec::Vec;

use super::decrypt::{to_bytes, unmask};
use super::pad::Pad;
use super::{Encryptor, Lane, Plain, arcsine_table, seeded_c1};
use crate::error::{Error, Result, ensure};
use crate::preset::Preset;
use crate::random::Seed;
use crate::ring::lanes::{Lanes, RUN, U32x4, reread};
use crate::ring::{Form, Word};
use crate::rlwe::{Secret, SecretKey};
use crate::wire::{Ciphertext, Kind, Packed, PublicCiphertext, Reader, Reply, Sink, begin};

const BITS: u32 = 12;
/// The widths of `c0` and `c1` with a public key.
pub(super) const PUBLIC_BITS: [u32; 2] = [BITS, 16];

/// Encrypts samples of any length for their owner, as ciphertexts that a server could bootstrap.
pub struct Sealer<W: Word> {
    key: SecretKey,
    encryptor: Encryptor<W>,
    /// Only what a public key sealed needs this.
    public: Option<Pad<W>>,
    table: [u32; 256],
}

impl<W: Word> Sealer<W> {
    /// A sealer under `key`'s sparse secret.
    pub fn new(key: &SecretKey) -> Self {
        // Every call to `seal` replaces these zeros before it encrypts.
        Self {
            key: key.clone(),
            public: None,
            encryptor: Encryptor::new(key, Lane::Boot, &[[0; 32]; 2]),
            table: arcsine_table(),
        }
    }

    /// Encrypts under `entropy`, which must be fresh from the platform's secure generator.
    pub fn seal(&mut self, samples: &[u8], entropy: &[Seed; 2]) -> Result<Vec<u8>> {
        let preset = self.encryptor.pad.preset;
        self.encryptor.detour(entropy);
        seal(preset, samples, BITS, &mut |run, sink| {
            self.encryptor.encrypt_into(Plain::Samples(run, &self.table), BITS, sink)
        })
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
                let pad = self.public.get_or_insert_with(|| {
                    Pad::new(&self.key, Secret::Sparse, Form::Coefficients, Lane::Boot)
                });
                ((found, [c0.bits, c1.bits]) == (counter, widths), c0, pad.sent(&c1))
            } else {
                let Ciphertext { counter: found, seed, c0 } =
                    Ciphertext::read(preset, &mut reader)?;
                let wanted = (counter, *first_seed.get_or_insert(seed), BITS);
                ((found, seed, c0.bits) == wanted, c0, pad.seeded(seeded_c1(preset, seed, counter)))
            };
            ensure(in_place && c0.count == run.len(), Error::Unexpected("a ciphertext"))?;
            unmask(&modulus, &c0, pad, &mut |start, turns| grey_levels(turns, &mut run[start..]));
        }
        reader.finish().map(|()| samples)
    }
}

/// A sealed message of what `encrypt` makes of each N samples, at `bits` a coefficient.
pub(super) fn seal(
    preset: &Preset,
    samples: &[u8],
    bits: u32,
    encrypt: &mut EncryptRun,
) -> Result<Vec<u8>> {
    let (mut sealed, runs) = (Vec::new(), samples.chunks(preset.degree()));
    let room = runs.len() * (Ciphertext::HEADER + Packed::size(bits, preset.degree()));
    begin(&mut sealed, Kind::Sealed, preset, &[&(samples.len() as u64).to_le_bytes()], room);
    for run in runs {
        encrypt(run, &mut sealed)?;
    }
    Ok(sealed)
}

type EncryptRun<'a> = dyn FnMut(&[u8], &mut dyn Sink) -> Result<()> + 'a;

/// The grey level that the arcsine table puts nearest to each turn, to within a fiftieth of a
/// level. A table would be indexed by the error; this is not.
#[inline(never)]
fn grey_levels(turns: &[u32; RUN], samples: &mut [u8]) {
    // 127.5·sin(u·π/2) is nearly u·(a − u²·(b − u²·c)). These are times 2^9.
    let [a, b, c, middle, zero] = *reread(&[102_511, 41_917, 4_691, 128, 0].map(U32x4::splat));
    to_bytes(turns, samples, |turn| {
        // The angle from the nearest zero of the sine, as 2^15 to a right angle.
        let u = ((turn << 2) ^ (zero - ((turn << 1) >> 31))) >> 17;
        let square = (u * u) >> 15;
        let above_middle = (u * (a - ((square * (b - ((square * c) >> 15))) >> 15))) >> 24;
        // 128 + k in the upper half, and 127 − k in the lower.
        middle + (above_middle ^ (zero - (turn >> 31)))
    });
}
