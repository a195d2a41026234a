use super::arithmetic::{Arithmetic, ByHalves, Exact};
use super::lanes::{Lanes, Portable, U32x4};

/// An unsigned machine word that holds a residue. All arithmetic wraps.
pub trait Word:
    bytemuck::Pod + Ord + zeroize::DefaultIsZeroes + core::fmt::Debug + Into<u64>
{
    /// The word's width.
    const BITS: u32;
    /// The fastest four-lane vector of this word.
    type Lanes: Lanes<Word = Self>;
    /// The fastest way to multiply many of them.
    type Fastest: Arithmetic<Self>;

    /// The low bits of `value`.
    fn truncate(value: u64) -> Self;
    /// The high word of the product.
    fn mul_high(self, other: Self) -> Self;
}

impl Word for u32 {
    const BITS: u32 = 32;
    type Lanes = U32x4;
    type Fastest = ByHalves;

    #[inline(always)]
    fn truncate(value: u64) -> Self {
        value as u32
    }

    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        ((u64::from(self) * u64::from(other)) >> 32) as u32
    }
}

impl Word for u64 {
    const BITS: u32 = 64;
    type Lanes = Portable<u64>;
    type Fastest = Exact;

    #[inline(always)]
    fn truncate(value: u64) -> Self {
        value
    }

    // By halves, because a 128-bit product is a library call in Wasm. LLVM knows the usual ways to
    // add the cross terms, and would put the call back; it does not know their mean.
    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        const LOW: u64 = u32::MAX as u64;
        let (a0, a1, b0, b1) = (self & LOW, self >> 32, other & LOW, other >> 32);
        let (x, y) = (a1 * b0 + ((a0 * b0) >> 32), a0 * b1);
        a1 * b1 + (((x & y) + ((x ^ y) >> 1)) >> 31)
    }
}
