//! The table that the server's sine undoes: grey level x travels as asin((2x − 255)/255).

use crate::ring::Word;

const QUARTER: u32 = 1 << 30;

/// (π/2)^k / k! for k = 11, 9, …, 1, times 2^31.
const TAYLOR: [u32; 6] = [7728, 344545, 10053990, 171138612, 1387197337, 3373259426];

/// The turn at which each grey level travels.
#[inline(never)]
pub fn arcsine_table() -> [u32; 256] {
    core::array::from_fn(|grey| {
        let wanted = (2 * grey as u64).abs_diff(255) * u64::from(QUARTER) / 255;
        let turn = (0..30).rev().fold(0, |turn, bit| {
            let trial = turn | 1 << bit;
            if u64::from(sine(trial)) <= wanted { trial } else { turn }
        });
        if grey < 128 { turn.wrapping_neg() } else { turn }
    })
}

/// sin(2π·turn) times 2^30, to within 2^−23, for less than a quarter of a turn.
fn sine(turn: u32) -> u32 {
    let u = turn << 2;
    let square = u.mul_high(u);
    TAYLOR[1..].iter().fold(TAYLOR[0], |sum, term| term - sum.mul_high(square)).mul_high(u) >> 1
}
