use alloc::vec;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::draft::Draft;
use super::sealed::{PUBLIC_BITS, seal};
use super::{Lane, Plain, Series, arcsine_table};
use crate::error::Result;
use crate::preset::Preset;
use crate::random::{Seed, sample};
use crate::ring::{Evaluations, Modulus, Multiplier, Ntt, Word};
use crate::wire::{PublicCiphertext, PublicKey, Sink, collect};

/// Encrypts with a public key (a, b): c1 = a·u + e1 and c0 = b·u + e0 + turn, for a fresh u.
pub struct PublicEncryptor<W: Word> {
    preset: &'static Preset,
    lane: Lane,
    series: Series,
    ntt: Ntt<W>,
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
        let halves =
            [sample::uniform(PublicKey::mask(preset, key.seed), &modulus, a), Evaluations(b)];
        Self {
            preset,
            lane,
            series: Series::new(key.seed, error_seed),
            ntt: Ntt::new(modulus, degree),
            key: halves.map(|half| Multiplier::new(modulus, half, scale)),
            scratch,
            table: arcsine_table(),
        }
    }

    /// The series that the next ciphertext will belong to.
    pub fn series(&mut self) -> &mut Series {
        &mut self.series
    }

    /// Wipes all that could open the ciphertexts so far, and goes on under a fresh `error_seed`.
    pub fn forget(&mut self, error_seed: &Seed) {
        self.series.replace_error_seed(error_seed);
        self.scratch.fill(W::default());
    }

    /// Encrypts 1 to N samples, each at its turn in `table`, and keeps these top bits of `c0` and
    /// of `c1`. Under a wide wire prime it keeps whole residues instead.
    pub fn encrypt(
        &mut self,
        samples: &[u8],
        table: &[u32; 256],
        bits: [u32; 2],
    ) -> Result<Vec<u8>> {
        collect(|sink| self.encrypt_into(Plain::Samples(samples, table), bits, sink))
    }

    /// [`Self::encrypt`] for values that are turns already.
    pub fn encrypt_turns(&mut self, turns: &[u32], bits: [u32; 2]) -> Result<Vec<u8>> {
        collect(|sink| self.encrypt_into(Plain::Turns(turns), bits, sink))
    }

    /// Either of those, with no allocation.
    pub fn encrypt_into(
        &mut self,
        plain: Plain,
        bits: [u32; 2],
        sink: &mut dyn Sink,
    ) -> Result<()> {
        self.encrypt_in(None, self.lane, plain, bits, sink)
    }

    /// Encrypts samples of any length for the key's owner, under a fresh `error_seed`.
    pub fn seal(&mut self, samples: &[u8], error_seed: &Seed) -> Result<Vec<u8>> {
        let (mut series, table) = (Series::new(self.series.seed(), error_seed), self.table);
        let bits = PublicCiphertext::widths(self.preset, PUBLIC_BITS);
        seal(self.preset, samples, bits[0] + bits[1], &mut |run, sink| {
            let plain = Plain::Samples(run, &table);
            self.encrypt_in(Some(&mut series), Lane::Boot, plain, bits, sink)
        })
    }

    #[inline(never)]
    fn encrypt_in(
        &mut self,
        series: Option<&mut Series>,
        lane: Lane,
        plain: Plain,
        bits: [u32; 2],
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let (ntt, [a, b]) = (&self.ntt, &self.key);
        let series = series.unwrap_or(&mut self.series);
        let mut draft = Draft::public(self.preset, series, plain, bits, sink)?;
        let (u, copy) = self.scratch.split_at_mut(self.preset.degree());
        copy.copy_from_slice(draft.ephemeral(ntt, u).0);
        draft.send_c1(&ntt.modulus(), ntt.inverse(a.apply(Evaluations(copy))).0);
        draft.finish(&ntt.modulus(), ntt.inverse_in(lane.order(), b.apply(Evaluations(u))));
        Ok(())
    }
}
