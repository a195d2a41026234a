use core::array::from_fn;

use super::Lane;
use super::pad::Pad;
use crate::error::Result;
use crate::ring::lanes::{Lanes, RUN, U32x4, reread};
use crate::ring::{Form, Modulus, Word};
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
pub struct Decryptor<W: Word>(Pad<W>);

impl<W: Word> Decryptor<W> {
    /// A decryptor for one lane's replies.
    pub fn new(key: &SecretKey, lane: Lane) -> Self {
        let secret = if lane == Lane::Boot { Secret::Main } else { Secret::Sparse };
        Self(Pad::new(key, secret, Form::Coefficients, lane))
    }

    /// Fills `samples`, which must have the reply's length. Whether it succeeds, and how long it
    /// takes, depend on the reply's header alone.
    pub fn decrypt(&mut self, reply: &Reply, decoding: Decoding, samples: &mut [u8]) -> Result<()> {
        self.open(reply, samples.len(), &mut |start, turns| {
            decoding.apply(turns, &mut samples[start..])
        })
    }

    /// As [`Self::decrypt`], but gives each value's turn plus `origin`.
    pub fn decrypt_turns(&mut self, reply: &Reply, origin: u32, turns: &mut [u32]) -> Result<()> {
        self.open(reply, turns.len(), &mut |start, run| {
            turns[start..]
                .iter_mut()
                .zip(run)
                .for_each(|(to, turn)| *to = turn.wrapping_add(origin));
        })
    }

    fn open(&mut self, reply: &Reply, count: usize, take: &mut TakeRun) -> Result<()> {
        reply.expect(count)?;
        let modulus = self.0.modulus;
        unmask(&modulus, &reply.c0, self.0.sent(&reply.c1), take);
        Ok(())
    }
}

impl Decoding {
    #[inline(never)]
    fn apply(self, turns: &[u32; RUN], samples: &mut [u8]) {
        let [origin, span, low] =
            [self.origin, self.span.into(), self.low as u32].map(U32x4::splat);
        to_bytes(turns, samples, |turn| {
            ((turn + origin).mul_high(*reread(&span)) + low).clamp_to_byte()
        });
    }
}

/// Takes where a run starts, and its turns. Those past the last sample are meaningless.
pub(super) type TakeRun<'a> = dyn FnMut(usize, &[u32; RUN]) + 'a;

/// Adds `c0` to the pad, and hands over the top 32 bits of each sum.
#[inline(never)]
pub(super) fn unmask<W: Word>(modulus: &Modulus<W>, c0: &Packed, pad: &[W], take: &mut TakeRun) {
    let (mut words, mut turns) = ([W::default(); RUN], [0; RUN]);
    for (start, pad) in (0..c0.count).step_by(RUN).zip(pad.as_chunks::<RUN>().0) {
        c0.read_turns(start, &mut words);
        let terms = words.as_chunks().0.iter().zip(pad.as_chunks().0);
        for (turn, (&word, &pad)) in turns.as_chunks_mut::<4>().0.iter_mut().zip(terms) {
            let pad = reread(modulus).to_turn(W::Lanes::new(pad).fold(modulus.q));
            let sum = ((W::Lanes::new(word) + pad) >> (W::BITS - 32)).words();
            *turn = from_fn(|lane| sum[lane].into() as u32);
        }
        take(start, &turns);
    }
}

/// Starts `samples` with the bytes that `decode` makes of a run.
#[inline(always)]
pub(super) fn to_bytes(turns: &[u32; RUN], samples: &mut [u8], decode: impl Fn(U32x4) -> U32x4) {
    for (samples, &[a, b, c, d]) in samples.chunks_mut(16).zip(turns.as_chunks().0.as_chunks().0) {
        let decode = |turns| decode(U32x4::new(turns));
        let bytes = U32x4::bytes([decode(a), decode(b), decode(c), decode(d)]);
        match samples.as_mut_array() {
            Some(whole) => *whole = bytes,
            None => samples.copy_from_slice(&bytes[..samples.len()]),
        }
    }
}
