//! The functions that a client applies for a server. Their operands are decrypted values, so no
//! branch and no index depends on one.

use alloc::vec::Vec;
use core::hint::black_box;

use crate::error::{Error, Result, ensure};

/// A function of the greatest of several turns, taken position by position.
#[derive(Debug, Clone, Copy)]
pub enum Aid {
    /// That turn, or `floor` if it is less. ReLU has one operand, and its zero as the floor.
    Max {
        /// The least result.
        floor: u32,
    },
    /// Its operand's number, the lowest among equals.
    Argmax,
    /// One if it is above `level`, and zero if not.
    Threshold {
        /// The greatest turn that gives zero.
        level: u32,
    },
}

impl Aid {
    /// `shift + gain × result`, for operands of `count` turns that lie end to end.
    pub fn apply(self, operands: &[u32], count: usize, gain: u32, shift: u32) -> Result<Vec<u32>> {
        let whole = !operands.is_empty() && operands.len().is_multiple_of(count);
        ensure(whole, Error::Range("the operands' length"))?;
        let results = (0..count).map(|at| {
            let (mut greatest, mut number) = (0, 0);
            for (&turn, index) in operands[at..].iter().step_by(count).zip(0..) {
                let wins = above(turn, greatest);
                (greatest, number) = (choose(wins, turn, greatest), choose(wins, index, number));
            }
            shift.wrapping_add(match self {
                Self::Max { floor } => {
                    let turn = choose(above(floor, greatest), floor, greatest);
                    ((u64::from(turn) * u64::from(gain)) >> 32) as u32
                }
                Self::Argmax => number.wrapping_mul(gain),
                Self::Threshold { level } => above(greatest, level) & gain,
            })
        });
        Ok(results.collect())
    }
}

/// All ones if a > b. It is hidden from the compiler, which could turn its uses into branches.
fn above(a: u32, b: u32) -> u32 {
    black_box((u64::from(b).wrapping_sub(a.into()) >> 32) as u32)
}

fn choose(mask: u32, yes: u32, no: u32) -> u32 {
    no ^ (mask & (yes ^ no))
}
