use alloc::vec::Vec;

use super::draft::Draft;
use super::pad::Pad;
use super::{Lane, Plain, Series};
use crate::error::Result;
use crate::random::Seed;
use crate::ring::{Form, Word};
use crate::rlwe::{Secret, SecretKey};
use crate::wire::{Sink, collect};

/// Encrypts under a seed, counting up. Nothing can set its counter, so no `c1` is used twice.
pub struct Encryptor<W: Word> {
    pub(super) pad: Pad<W>,
    /// The series whose seed a server may know ahead, and one that takes its place for a while.
    series: Series,
    detour: Option<Series>,
}

impl<W: Word> Encryptor<W> {
    /// `entropy` must be fresh from the platform's secure generator. Its first half becomes the
    /// public seed of `c1`, and its second the secret seed of the errors.
    pub fn new(key: &SecretKey, lane: Lane, entropy: &[Seed; 2]) -> Self {
        Self {
            pad: Pad::new(key, Secret::Sparse, Form::Evaluations, lane),
            series: Series::new(&entropy[0], &entropy[1]),
            detour: None,
        }
    }

    /// The public seed, from which a server can prepare masks ahead.
    pub fn seed(&self) -> &Seed {
        self.series.seed()
    }

    /// Goes on under `entropy`, which must be as fresh as that of [`Self::new`]. Values that follow
    /// from a server's replies need this, after those arrived: a server that knew `c1` beforehand
    /// could have the replies decrypt to c1·s plus any secret, and the mask would cancel.
    pub fn detour(&mut self, entropy: &[Seed; 2]) {
        self.detour = Some(Series::new(&entropy[0], &entropy[1]));
    }

    /// Goes on under [`Self::seed`], from where a detour left it.
    pub fn resume(&mut self) {
        self.detour = None;
    }

    /// Encrypts 1 to N samples, each at its turn in `table`, and keeps the top `bits` of `c0`.
    /// A server may choose both: any choice gives a sound ciphertext.
    pub fn encrypt(&mut self, samples: &[u8], table: &[u32; 256], bits: u32) -> Result<Vec<u8>> {
        collect(|sink| self.encrypt_into(Plain::Samples(samples, table), bits, sink))
    }

    /// [`Self::encrypt`] for values that are turns already.
    pub fn encrypt_turns(&mut self, turns: &[u32], bits: u32) -> Result<Vec<u8>> {
        collect(|sink| self.encrypt_into(Plain::Turns(turns), bits, sink))
    }

    /// Either of those, with no allocation: c0 = turn + e − c1·s.
    #[inline(never)]
    pub fn encrypt_into(&mut self, plain: Plain, bits: u32, sink: &mut dyn Sink) -> Result<()> {
        let series = self.detour.as_mut().unwrap_or(&mut self.series);
        let draft = Draft::seeded(self.pad.preset, series, plain, bits, sink)?;
        let (modulus, c1) = (self.pad.modulus, draft.seeded_c1());
        draft.finish(&modulus, self.pad.seeded(c1));
        Ok(())
    }

    /// The series that the next ciphertext will belong to.
    pub fn series(&mut self) -> &mut Series {
        self.detour.as_mut().unwrap_or(&mut self.series)
    }
}
