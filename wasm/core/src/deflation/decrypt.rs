use core::array::from_fn;

use bytemuck::{Pod, pod_read_unaligned};

use super::Lane;
use super::pad::Pad;
use crate::error::{Error, Result, ensure};
use crate::ring::lanes::{Lanes, U32x4, reread};
use crate::ring::{ForwardNtt, Modulus, Word};
use crate::rlwe::{Secret, SecretKey};
use crate::wire::{Packed, Reply};

/// How a reply's turns become samples: `low + ⌊span·(turn + origin)⌋`, clamped to 0..255.
#[derive(Debug, Clone, Copy)]
pub struct Decoding {
    /// The turn that brings the least result's lower rounding edge to zero.
    pub origin: u32,
    /// The grey levels in one whole turn.
    pub span: u16,
    /// The least result.
    pub low: i16,
}

/// Decrypts the server's replies.
pub struct Decryptor<W: Word> {
    forward: ForwardNtt<W>,
    pad: Pad<W>,
}

impl<W: Word> Decryptor<W> {
    /// A decryptor for one lane's replies.
    pub fn new(key: &SecretKey, lane: Lane) -> Self {
        let forward = ForwardNtt::new(Modulus::new(key.preset().wire_prime), key.preset().degree());
        let secret = if lane == Lane::Boot { Secret::Main } else { Secret::Sparse };
        Self { pad: Pad::new(key, secret, lane, &forward), forward }
    }

    /// Fills `samples`, which must have the reply's length. Whether it succeeds, and how long it
    /// takes, depend on the reply's header alone.
    pub fn decrypt(&mut self, reply: &Reply, decoding: Decoding, samples: &mut [u8]) -> Result<()> {
        let (modulus, pad) = (self.pad.modulus, self.pad_of(reply, samples.len())?);
        let [origin, span, low] =
            [decoding.origin, decoding.span.into(), decoding.low as u32].map(U32x4::splat);
        unmask(&modulus, &reply.c0, pad, samples, |turn| {
            ((turn + origin).mul_high(*reread(&span)) + low).clamp_to_byte()
        });
        Ok(())
    }

    /// As [`Self::decrypt`], but gives each value's turn plus `origin`.
    pub fn decrypt_turns(&mut self, reply: &Reply, origin: u32, turns: &mut [u32]) -> Result<()> {
        let (modulus, pad) = (self.pad.modulus, self.pad_of(reply, turns.len())?);
        unmask(&modulus, &reply.c0, pad, turns, |turn| turn + U32x4::splat(origin));
        Ok(())
    }

    fn pad_of(&mut self, reply: &Reply, count: usize) -> Result<&[W]> {
        ensure(reply.c0.count == count, Error::Unexpected("the reply's length"))?;
        Ok(self.pad.sent(&reply.c1, &self.forward))
    }
}

/// Adds `c0` to the pad, and keeps the low bytes of what `decode` makes of each sum's top 32 bits.
#[inline(always)]
pub(super) fn unmask<W: Word, Sample: Pod>(
    modulus: &Modulus<W>,
    c0: &Packed,
    pad: &[W],
    samples: &mut [Sample],
    decode: impl Fn(U32x4) -> U32x4,
) {
    const RUN: usize = 1024;
    let (mut words, mut levels) = ([W::default(); RUN], [[0; 4]; RUN / 4]);
    for (at, (samples, pad)) in samples.chunks_mut(RUN).zip(pad.as_chunks::<RUN>().0).enumerate() {
        c0.read_turns(at * RUN, &mut words);
        for (level, (&word, &pad)) in
            levels.iter_mut().zip(words.as_chunks().0.iter().zip(pad.as_chunks().0))
        {
            let pad = reread(modulus).to_turn(W::Lanes::new(pad).fold(modulus.q));
            let turn = ((W::Lanes::new(word) + pad) >> (W::BITS - 32)).words();
            *level = decode(U32x4::new(from_fn(|lane| turn[lane].into() as u32))).words();
        }
        samples.iter_mut().zip(levels.as_flattened()).for_each(|(sample, &level)| {
            *sample = pod_read_unaligned(&level.to_le_bytes()[..size_of::<Sample>()])
        });
    }
}
