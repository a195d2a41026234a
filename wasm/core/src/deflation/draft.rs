//! What every encryptor does alike: the header, the counter, and which stream serves what.
//! They differ only in how they make their pads.

use super::mask::{Plain, mask};
use super::{Series, seeded_c1};
use crate::error::Result;
use crate::preset::Preset;
use crate::random::{Purpose, Stream, sample};
use crate::ring::{Evaluations, Modulus, Ntt, Twiddles, Word};
use crate::rlwe::transform_small;
use crate::wire::{PublicCiphertext, Sink};

/// A ciphertext whose header is written and whose counter is spent.
pub(super) struct Draft<'a> {
    preset: &'static Preset,
    series: &'a Series,
    counter: u64,
    plain: Plain<'a>,
    /// The widths of `c0` and of `c1`, if that is sent.
    bits: [u32; 2],
    sink: &'a mut dyn Sink,
}

impl<'a> Draft<'a> {
    /// Begins a ciphertext under the secret key, which needs only [`Self::finish`].
    pub fn seeded(
        preset: &'static Preset,
        series: &'a mut Series,
        plain: Plain<'a>,
        bits: u32,
        sink: &'a mut dyn Sink,
    ) -> Result<Self> {
        let counter = series.counter();
        series.begin(preset, plain.count(), bits, sink)?;
        Ok(Self { preset, series, counter, plain, bits: [bits, 0], sink })
    }

    /// Begins a ciphertext under a public key, which needs [`Self::send_c1`] first.
    pub fn public(
        preset: &'static Preset,
        series: &'a mut Series,
        plain: Plain<'a>,
        bits: [u32; 2],
        sink: &'a mut dyn Sink,
    ) -> Result<Self> {
        let (counter, bits) = (series.counter(), PublicCiphertext::widths(preset, bits));
        series.begin_public(preset, plain.count(), bits, sink)?;
        Ok(Self { preset, series, counter, plain, bits, sink })
    }

    /// The stream of a `c1` that is not sent.
    pub fn seeded_c1(&self) -> Stream<'a> {
        seeded_c1(self.preset, self.series.seed(), self.counter)
    }

    /// The NTT form of the ephemeral secret u.
    pub fn ephemeral<'b, W: Word>(
        &self,
        ntt: &Ntt<W, impl Twiddles<W>>,
        words: &'b mut [W],
    ) -> Evaluations<'b, W> {
        sample::ephemeral(self.secret(Purpose::Ephemeral), words);
        transform_small(ntt, words)
    }

    /// Writes c1 = e1 − pad.
    pub fn send_c1<W: Word>(&mut self, modulus: &Modulus<W>, pad: &mut [W]) {
        let errors = self.secret(Purpose::C1Error);
        mask(modulus, pad, None, errors, self.bits[1], self.sink);
    }

    /// Writes c0 = turn + e0 − pad, one value to a coefficient.
    pub fn finish<W: Word>(self, modulus: &Modulus<W>, pad: &mut [W]) {
        let errors = self.secret(Purpose::FrameError);
        mask(modulus, pad, Some(self.plain), errors, self.bits[0], self.sink);
    }

    fn secret(&self, purpose: Purpose) -> Stream<'a> {
        Stream::new(self.series.expose_error_seed(), purpose, self.preset, self.counter)
    }
}
