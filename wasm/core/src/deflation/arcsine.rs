//! The table that the server's sine undoes: grey level x travels as asin((2x − 255)/255).

use crate::ring::lanes::{Lanes, U32x4, reread};

const QUARTER: u32 = 1 << 30;

/// (π/2)^k / k! for k = 11, 9, …, 1, times 2^31.
const TAYLOR: [u32; 6] = [7728, 344545, 10053990, 171138612, 1387197337, 3373259426];

/// The turn at which each grey level travels.
pub fn arcsine_table() -> [u32; 256] {
    core::array::from_fn(|grey| {
        let wanted = (2 * grey as u64).abs_diff(255) * u64::from(QUARTER) / 255;
        let turn = (0..30).rev().fold(0, |turn, bit| {
            let trial = turn | 1 << bit;
            if u64::from(half_wave(U32x4::splat(trial)).words()[0]) <= wanted {
                trial
            } else {
                turn
            }
        });
        if grey < 128 { turn.wrapping_neg() } else { turn }
    })
}

/// The grey level nearest to each turn. A table would be indexed by the error; this is not.
#[inline(always)]
pub(super) fn grey_levels(turn: U32x4) -> U32x4 {
    let negative = U32x4::splat(0) - (turn >> 31);
    let above_middle = ((half_wave(turn) >> 7) * U32x4::splat(255)) >> 24;
    // 128 + k in the upper half, and 127 − k in the lower.
    U32x4::splat(128) + (above_middle ^ negative)
}

/// |sin(2π·turn)| times 2^30, to within 2^−23.
#[inline(always)]
fn half_wave(turn: U32x4) -> U32x4 {
    // The angle from the nearest zero of the sine, as a fraction of a right angle.
    let u = (turn << 2) ^ (U32x4::splat(0) - ((turn << 1) >> 31));
    let square = u.mul_high(u);
    let horner = |sum: U32x4, &term: &u32| U32x4::splat(term) - sum.mul_high(square);
    TAYLOR[1..].iter().fold(*reread(&U32x4::splat(TAYLOR[0])), horner).mul_high(u) >> 1
}
