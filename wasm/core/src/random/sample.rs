//! The scheme's distributions. Signed values are words in two's complement.

use bytemuck::{cast_slice, cast_slice_mut};
use zeroize::Zeroizing;

use super::Stream;
use crate::ring::lanes::{Lanes, RUN, U32x4, reread};
use crate::ring::{Evaluations, Modulus, Word};

/// The largest magnitude of an error: the centred binomial's η.
pub const ERROR_BOUND: u32 = 21;

/// Errors are drawn in runs of this many.
pub const ERROR_RUN: usize = RUN;

/// A uniform polynomial, drawn in the NTT domain. It branches on what it draws: the stream must
/// be public.
pub fn uniform<'a, W: Word>(
    stream: Stream,
    modulus: &Modulus<W>,
    words: &'a mut [W],
) -> Evaluations<'a, W> {
    uniform_from(stream, modulus, 0, words);
    Evaluations(words)
}

/// The part of [`uniform`] that starts at `position`, which is a multiple of [`Stream::BATCH`].
#[inline(never)]
pub fn uniform_from<W: Word>(
    stream: Stream,
    modulus: &Modulus<W>,
    position: usize,
    words: &mut [W],
) {
    let (q, mask) = (W::truncate(modulus.prime()), u64::MAX >> (64 - modulus.bits()));
    let cut = |word: W| W::truncate(word.into() & mask);
    let per_batch = Stream::BATCH * 32 / W::BITS as usize;
    let start = position / per_batch * Stream::BATCH;
    stream.fill(start, cast_slice_mut(words));
    for (batch, words) in words.chunks_exact_mut(per_batch).enumerate() {
        let mut source = stream;
        while words.iter_mut().fold(false, |rejected, word| {
            *word = cut(*word);
            rejected | (*word >= q)
        }) {
            source = source.successor();
            let mut spare = [0u64; Stream::BATCH / 2];
            source.fill(start + batch * Stream::BATCH, cast_slice_mut(&mut spare));
            for (word, &redrawn) in words.iter_mut().zip(cast_slice(&spare)) {
                if *word >= q {
                    *word = redrawn;
                }
            }
        }
    }
}

/// Errors from `position` on: the ones among 42 random bits, less 21. A stream gives each
/// position 32 bits, and its successor 16, of which 10 are used.
#[inline(never)]
pub fn errors(stream: Stream, position: usize, out: &mut [u32; ERROR_RUN]) {
    let mut extra = Zeroizing::new([0u64; ERROR_RUN / 4]);
    stream.fill(position, out);
    stream.successor().fill(position / 2, cast_slice_mut(&mut *extra));
    let [ten_bits, each_byte, bound] =
        *reread(&[0x03ff_03ff, 0x0101_0101, ERROR_BOUND].map(U32x4::splat));
    let eights = out.as_chunks_mut::<4>().0.as_chunks_mut::<2>().0;
    for (eight, &halves) in eights.iter_mut().zip(cast_slice(&*extra)) {
        let halves = (U32x4::new(halves) & ten_bits).ones_by_byte().spread_halves();
        for (four, half) in eight.iter_mut().zip(halves) {
            // The product adds all four bytes into the top one.
            let ones = ((U32x4::new(*four).ones_by_byte() + half) * each_byte) >> 24;
            *four = (ones - bound).words();
        }
    }
}

/// A whole polynomial of [`errors`].
#[inline(never)]
pub fn error_polynomial<W: Word>(stream: Stream, out: &mut [W]) {
    let mut run = Zeroizing::new([0; ERROR_RUN]);
    for (at, words) in out.chunks_exact_mut(ERROR_RUN).enumerate() {
        errors(stream, at * ERROR_RUN, &mut run);
        words.iter_mut().zip(&*run).for_each(|(word, &e)| *word = W::truncate(e as i32 as u64));
    }
}

/// The secret of one public-key encryption: each coefficient is one bit less the next.
#[inline(never)]
pub fn ephemeral<W: Word>(stream: Stream, out: &mut [W]) {
    let mut draws = Zeroizing::new([0; Stream::BATCH]);
    for (batch, words) in out.chunks_exact_mut(16 * Stream::BATCH).enumerate() {
        stream.fill(batch * Stream::BATCH, &mut *draws);
        for (sixteen, &draw) in words.as_chunks_mut::<16>().0.iter_mut().zip(&*draws) {
            for (at, word) in sixteen.iter_mut().enumerate() {
                let pair = u64::from(draw >> (2 * at));
                *word = W::truncate((pair & 1).wrapping_sub(pair >> 1 & 1));
            }
        }
    }
}

/// A ternary polynomial with exactly `weight` non-zero coefficients, uniform among all such to
/// within 2^−47 a coefficient. Each position is taken with chance (still wanted)/(still left),
/// so nothing is sorted, and no index or branch depends on a draw.
#[inline(never)]
pub fn ternary<W: Word>(stream: Stream, weight: u32, out: &mut [W]) {
    let (mut wanted, mut left) = (u64::from(weight), out.len() as u64);
    let mut draws = Zeroizing::new([0u64; Stream::BATCH / 2]);
    for (batch, words) in out.chunks_exact_mut(draws.len()).enumerate() {
        stream.fill(batch * Stream::BATCH, cast_slice_mut(&mut *draws));
        for (word, &draw) in words.iter_mut().zip(&*draws) {
            let taken = (draw & !1).mul_high(left).wrapping_sub(wanted) >> 63;
            *word = W::truncate(taken.wrapping_sub((taken & draw) << 1));
            (wanted, left) = (wanted - taken, left - 1);
        }
    }
}
