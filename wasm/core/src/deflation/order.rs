//! Sample order: where the server's CoeffToSlot puts each coefficient.
//!
//! Each half of the polynomial is a plane of N/2 slots, in bit-reversed order.

use core::array::from_fn;

use crate::ring::lanes::Lanes;
use crate::ring::{Coefficients, Word};

/// Writes the coefficients into `samples`, in sample order.
///
/// Reversing an index swaps its two top bits with its two bottom ones, so sixteen words move
/// together as one transposed square.
pub(super) fn to_sample_order<W: Word>(Coefficients(words): Coefficients<W>, samples: &mut [W]) {
    const REVERSED: [usize; 4] = [0, 2, 1, 3];
    let plane = words.len() / 2;
    let (squares, shift) = (plane / 16, usize::BITS - (plane / 16).ilog2());
    for (from, to) in words.chunks_exact(plane).zip(samples.chunks_exact_mut(plane)) {
        let (from, to) = (from.as_chunks().0, to.as_chunks_mut().0);
        for square in 0..squares {
            let source = square.reverse_bits() >> shift;
            let rows = from_fn(|row| W::Lanes::new(from[REVERSED[row] * squares + source]));
            for (row, vector) in Lanes::transpose(rows).into_iter().enumerate() {
                to[REVERSED[row] * squares + square] = vector.words();
            }
        }
    }
}
