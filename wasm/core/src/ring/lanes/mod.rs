//! Four-lane vectors. This is the one place that chooses between Wasm SIMD and portable code.

mod portable;
#[cfg(target_feature = "simd128")]
mod simd128;

use core::ops::{Add, Mul, Shl, Shr, Sub};

pub use portable::Portable;
#[cfg(target_feature = "simd128")]
pub use simd128::U32x4;

/// Four 32-bit words.
#[cfg(not(target_feature = "simd128"))]
pub type U32x4 = Portable<u32>;

/// The values that go through a series of steps together, in buffers on the stack.
pub const RUN: usize = if cfg!(target_feature = "simd128") { 1024 } else { 256 };

/// Makes a loop read `constants` from memory on each turn. Without this, LLVM widens a constant
/// operand of [`Lanes::mul_high`] outside the loop, and then emits a full 64-bit product at three
/// times the cost.
#[inline(always)]
pub fn reread<T>(constants: &T) -> &T {
    core::hint::black_box(constants)
}

/// Four words, worked on alike. The operators wrap.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// What a lane holds.
    type Word: Copy;

    /// A vector of these words.
    fn new(words: [Self::Word; 4]) -> Self;
    /// The vector's words.
    fn words(self) -> [Self::Word; 4];
    /// A vector of four copies.
    fn splat(word: Self::Word) -> Self;
    /// The high words of the products.
    fn mul_high(self, other: Self) -> Self;
    /// Takes `[0, 2·bound)` to `[0, bound)`. `bound` is at most half the word's range.
    fn fold(self, bound: Self) -> Self;
    /// Swaps rows and columns.
    fn transpose(rows: [Self; 4]) -> [Self; 4];
}
