use alloc::vec;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::mask::{Plain, mask};
use super::order::to_sample_order;
use super::sealed::{PUBLIC_BITS, seal};
use super::{Lane, Series, arcsine_table};
use crate::error::Result;
use crate::preset::Preset;
use crate::random::{Purpose, Seed, sample};
use crate::ring::{Evaluations, ForwardNtt, InverseNtt, Modulus, Multiplier, Word};
use crate::rlwe::{public_mask, transform_small};
use crate::wire::{PublicCiphertext, PublicKey};

/// Encrypts with a public key (a, b): c1 = a·u + e1 and c0 = b·u + e0 + turn, for a fresh u.
pub struct PublicEncryptor<W: Word> {
    preset: &'static Preset,
    lane: Lane,
    series: Series,
    forward: ForwardNtt<W>,
    inverse: InverseNtt<W>,
    /// −a/N and −b/N, whose products with u are pads.
    key: [Multiplier<W>; 2],
    scratch: Zeroizing<Vec<W>>,
    table: [u32; 256],
}

impl<W: Word> PublicEncryptor<W> {
    /// `error_seed` must be fresh from the platform's secure generator.
    pub fn new(key: &PublicKey, lane: Lane, error_seed: &Seed) -> Self {
        let (preset, degree) = (key.preset, key.preset.degree());
        let modulus = Modulus::new(preset.wire_prime);
        let scale = preset.wire_prime - modulus.inverse(degree as u64);
        let mut scratch = Zeroizing::new(vec![W::default(); 2 * degree]);
        let (a, b) = scratch.split_at_mut(degree);
        key.b.read(0, b);
        let halves = [public_mask(preset, &modulus, key.seed, a), Evaluations(b)];
        Self {
            preset,
            lane,
            series: Series::new(key.seed, error_seed),
            forward: ForwardNtt::new(modulus, degree),
            inverse: InverseNtt::new(modulus, degree),
            key: halves.map(|half| Multiplier::new(modulus, half, scale)),
            scratch,
            table: arcsine_table(),
        }
    }

    /// The series that the next ciphertext will belong to.
    pub fn series(&mut self) -> &mut Series {
        &mut self.series
    }

    /// Encrypts 1 to N samples, each at its turn in `table`, and keeps these top bits of `c0` and
    /// of `c1`. Under a wide wire prime it keeps whole residues instead.
    pub fn encrypt(
        &mut self,
        samples: &[u8],
        table: &[u32; 256],
        bits: [u32; 2],
    ) -> Result<Vec<u8>> {
        self.encrypt_plain(None, self.lane, Plain::Samples(samples, table), bits)
    }

    /// [`Self::encrypt`] for values that are turns already.
    pub fn encrypt_turns(&mut self, turns: &[u32], bits: [u32; 2]) -> Result<Vec<u8>> {
        self.encrypt_plain(None, self.lane, Plain::Turns(turns), bits)
    }

    /// Encrypts samples of any length for the key's owner, under a fresh `error_seed`.
    pub fn seal(&mut self, samples: &[u8], error_seed: &Seed) -> Result<Vec<u8>> {
        let (mut series, table) = (Series::new(self.series.seed(), error_seed), self.table);
        seal(self.preset, samples, &mut |run| {
            let plain = Plain::Samples(run, &table);
            self.encrypt_plain(Some(&mut series), Lane::Boot, plain, PUBLIC_BITS)
        })
    }

    fn encrypt_plain(
        &mut self,
        series: Option<&mut Series>,
        lane: Lane,
        plain: Plain,
        bits: [u32; 2],
    ) -> Result<Vec<u8>> {
        let (preset, modulus) = (self.preset, self.forward.modulus());
        let series = series.unwrap_or(&mut self.series);
        let (counter, bits) = (series.counter(), PublicCiphertext::widths(preset, bits));
        let mut message = PublicCiphertext::begin(preset, counter, plain.count(), bits)?;
        series.skip(1)?;
        let stream = |purpose| series.secret(purpose, preset, counter);

        let (u, other) = self.scratch.split_at_mut(preset.degree());
        sample::ephemeral(stream(Purpose::Ephemeral), u);
        other.copy_from_slice(transform_small(&self.forward, u).0);
        let pad = self.inverse.apply(self.key[0].apply(Evaluations(other))).0;
        let zeros = Plain::Zeros(preset.degree());
        mask(&modulus, pad, zeros, stream(Purpose::C1Error), bits[1], &mut message);

        let product = self.inverse.apply(self.key[1].apply(Evaluations(u)));
        let pad = match lane {
            Lane::Live => product.0,
            Lane::Boot => {
                to_sample_order(product, other);
                other
            }
        };
        mask(&modulus, pad, plain, stream(Purpose::FrameError), bits[0], &mut message);
        Ok(message)
    }
}
