//! The last step of every encryption: a value and an error go under a pad.

use core::array::from_fn;

use zeroize::Zeroizing;

use super::compress;
use crate::random::Stream;
use crate::random::sample::{ERROR_BOUND, errors};
use crate::ring::lanes::{Lanes, RUN, reread};
use crate::ring::{Modulus, Word};
use crate::wire::{Packed, Sink};

/// What a ciphertext carries: 1 to N values.
#[derive(Clone, Copy)]
pub enum Plain<'a> {
    /// Bytes, each at its turn in a table. A server may choose the table.
    Samples(&'a [u8], &'a [u32; 256]),
    /// Values that are turns already.
    Turns(&'a [u32]),
}

impl Plain<'_> {
    pub(super) fn count(self) -> usize {
        match self {
            Self::Samples(samples, _) => samples.len(),
            Self::Turns(turns) => turns.len(),
        }
    }
}

/// Writes plain + e − pad: the top `bits` of each, or all of it if the prime has no more. With no
/// `plain`, the whole pad hides zeros.
#[inline(never)]
pub(super) fn mask<W: Word>(
    modulus: &Modulus<W>,
    pad: &mut [W],
    plain: Option<Plain>,
    stream: Stream,
    bits: u32,
    sink: &mut dyn Sink,
) {
    let count = plain.map_or(pad.len(), Plain::count);
    let (mut values, mut noise) = (Zeroizing::new([W::default(); RUN]), Zeroizing::new([0; RUN]));
    let mut residues = [W::default(); 256];
    // Places that get no value hold zero.
    raise(modulus, &*noise, &mut *values);
    if let Some(Plain::Samples(_, table)) = plain {
        raise(modulus, table, &mut residues);
    }
    for (start, pad) in (0..count).step_by(RUN).zip(pad.as_chunks_mut::<RUN>().0) {
        let length = RUN.min(count - start);
        match plain {
            Some(Plain::Samples(samples, _)) => look_up(&residues, &samples[start..], &mut values),
            Some(Plain::Turns(turns)) => {
                noise[..length].copy_from_slice(&turns[start..][..length]);
                raise(modulus, &*noise, &mut *values);
            }
            None => {}
        }
        errors(stream, start, &mut noise);
        let terms = values.as_chunks().0.iter().zip(noise.as_chunks::<4>().0);
        for (pad, (&value, error)) in pad.as_chunks_mut().0.iter_mut().zip(terms) {
            let error = W::Lanes::new(from_fn(|lane| W::truncate(error[lane] as i32 as u64)));
            *pad = modulus.reduce(W::Lanes::new(value) + error - Lanes::new(*pad)).words();
        }
        if bits < modulus.bits() {
            compress(modulus, pad, bits);
        }
        Packed::append(sink, bits, &pad[..length]);
    }
}

/// Each turn's residue, raised to `[2q + η, 3q + η)`: plus an error and less a pad, it stays in
/// `[0, 4q)`.
#[inline(never)]
fn raise<W: Word>(modulus: &Modulus<W>, turns: &[u32], out: &mut [W]) {
    let bound = W::Lanes::splat(W::truncate(ERROR_BOUND.into()));
    for (out, turns) in out.as_chunks_mut().0.iter_mut().zip(turns.as_chunks::<4>().0) {
        let turns = from_fn(|lane| W::truncate(u64::from(turns[lane]) << (W::BITS - 32)));
        let residues = reread(modulus).at_turn(Lanes::new(turns));
        *out = (modulus.lift(residues - bound) + bound + modulus.twice).words();
    }
}

#[inline(never)]
fn look_up<W: Word>(table: &[W; 256], samples: &[u8], out: &mut [W; RUN]) {
    let (eights, rest) = samples[..samples.len().min(RUN)].as_chunks::<8>();
    for (out, eight) in out.as_chunks_mut().0.iter_mut().zip(eights) {
        *out = from_fn::<_, 8, _>(|at| table[usize::from(eight[at])]);
    }
    for (out, &sample) in out[8 * eights.len()..].iter_mut().zip(rest) {
        *out = table[usize::from(sample)];
    }
}
