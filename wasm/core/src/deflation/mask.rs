//! The last step of every encryption: a value and an error go under a pad.

use alloc::vec::Vec;
use core::array::from_fn;

use zeroize::Zeroizing;

use super::compress;
use crate::random::Stream;
use crate::random::sample::{ERROR_RUN, errors};
use crate::ring::lanes::{Lanes, reread};
use crate::ring::{Modulus, Word};
use crate::wire::Packed;

/// What a ciphertext carries.
#[derive(Clone, Copy)]
pub(super) enum Plain<'a> {
    /// Bytes, each at its turn in a table.
    Samples(&'a [u8], &'a [u32; 256]),
    Turns(&'a [u32]),
    Zeros(usize),
}

impl Plain<'_> {
    pub fn count(self) -> usize {
        match self {
            Self::Samples(samples, _) => samples.len(),
            Self::Turns(turns) => turns.len(),
            Self::Zeros(count) => count,
        }
    }

    fn fill(self, start: usize, run: &mut [u32]) {
        match self {
            Self::Samples(samples, table) => {
                for (turn, &sample) in run.iter_mut().zip(&samples[start..]) {
                    *turn = table[usize::from(sample)];
                }
            }
            Self::Turns(turns) => run.copy_from_slice(&turns[start..][..run.len()]),
            Self::Zeros(_) => run.fill(0),
        }
    }
}

/// Appends plain + e − pad: the top `bits` of each, or all of it if the prime has no more.
pub(super) fn mask<W: Word>(
    modulus: &Modulus<W>,
    pad: &mut [W],
    plain: Plain,
    stream: Stream,
    bits: u32,
    message: &mut Vec<u8>,
) {
    let (count, whole) = (plain.count(), bits == modulus.bits());
    let (mut turns, mut run) = ([0; ERROR_RUN], Zeroizing::new([0; ERROR_RUN]));
    for (start, c0) in (0..count).step_by(ERROR_RUN).zip(pad.as_chunks_mut::<ERROR_RUN>().0) {
        let length = ERROR_RUN.min(count - start);
        errors(stream, start, &mut run);
        plain.fill(start, &mut turns[..length]);
        let terms = turns.as_chunks::<4>().0.iter().zip(run.as_chunks::<4>().0);
        for (c0, (&turn, error)) in c0.as_chunks_mut().0.iter_mut().zip(terms) {
            let modulus = reread(modulus);
            let error = W::Lanes::new(from_fn(|lane| W::truncate(error[lane] as i32 as u64)));
            let turn = turn.map(|turn| W::truncate(u64::from(turn) << (W::BITS - 32)));
            let noisy = modulus.at_turn(Lanes::new(turn)) + modulus.lift(error);
            let masked = modulus.reduce(noisy + modulus.twice - Lanes::new(*c0));
            *c0 = if whole { masked } else { compress(modulus, masked, bits) }.words();
        }
        Packed::append(message, bits, &c0[..length]);
    }
}
