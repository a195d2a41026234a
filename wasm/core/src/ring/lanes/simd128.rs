use core::arch::wasm32::*;
use core::ops::{Add, BitAnd, BitXor, Mul, Shl, Shr, Sub};

use super::Lanes;

/// Four 32-bit words in a Wasm vector.
#[derive(Clone, Copy)]
pub struct U32x4(v128);

macro_rules! operator {
    ($name:ident, $method:ident, $instruction:ident) => {
        impl $name for U32x4 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self($instruction(self.0, other.0))
            }
        }
    };
    (shift $name:ident, $method:ident, $instruction:ident) => {
        impl $name<u32> for U32x4 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, bits: u32) -> Self {
                Self($instruction(self.0, bits))
            }
        }
    };
}

operator!(Add, add, u32x4_add);
operator!(Sub, sub, u32x4_sub);
operator!(Mul, mul, u32x4_mul);
operator!(BitAnd, bitand, v128_and);
operator!(BitXor, bitxor, v128_xor);
operator!(shift Shl, shl, u32x4_shl);
operator!(shift Shr, shr, u32x4_shr);

impl Lanes for U32x4 {
    type Word = u32;

    #[inline(always)]
    fn new(words: [u32; 4]) -> Self {
        Self(bytemuck::cast(words))
    }

    #[inline(always)]
    fn words(self) -> [u32; 4] {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self(u32x4_splat(word))
    }

    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        let low = u64x2_extmul_low_u32x4(self.0, other.0);
        let high = u64x2_extmul_high_u32x4(self.0, other.0);
        Self(u32x4_shuffle::<1, 3, 5, 7>(low, high))
    }

    #[inline(always)]
    fn fold(self, bound: Self) -> Self {
        Self(u32x4_min(self.0, (self - bound).0))
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let front = |x: Self, y: Self| u32x4_shuffle::<0, 4, 1, 5>(x.0, y.0);
        let back = |x: Self, y: Self| u32x4_shuffle::<2, 6, 3, 7>(x.0, y.0);
        let join = |x, y| [Self(u64x2_shuffle::<0, 2>(x, y)), Self(u64x2_shuffle::<1, 3>(x, y))];
        let ([w, x], [y, z]) = (join(front(a, b), front(c, d)), join(back(a, b), back(c, d)));
        [w, x, y, z]
    }
}

impl U32x4 {
    /// Rotates each lane towards its high bit.
    #[inline(always)]
    pub fn rotate_left<const BITS: u32>(self) -> Self {
        let x = self.0;
        Self(match BITS {
            8 => move_bytes(x, u8x16(3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14)),
            16 => move_bytes(x, u8x16(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13)),
            _ => v128_or(u32x4_shl(x, BITS), u32x4_shr(x, 32 - BITS)),
        })
    }

    /// Builds each lane from four of the bytes, least significant first. One past the end is 0.
    #[inline(always)]
    pub fn pick(bytes: &[u8; 16], pattern: [[u8; 4]; 4]) -> Self {
        Self(u8x16_swizzle(bytemuck::cast(*bytes), bytemuck::cast(pattern)))
    }

    /// The sum of the products of each lane's signed 16-bit halves.
    #[inline(always)]
    pub fn dot_halves(self, other: Self) -> Self {
        Self(i32x4_dot_i16x8(self.0, other.0))
    }

    /// Replaces each byte with the number of its ones.
    #[inline(always)]
    pub fn ones_by_byte(self) -> Self {
        Self(u8x16_popcnt(self.0))
    }

    /// Gives each of the eight 16-bit halves a lane of its own.
    #[inline(always)]
    pub fn spread_halves(self) -> [Self; 2] {
        [Self(u32x4_extend_low_u16x8(self.0)), Self(u32x4_extend_high_u16x8(self.0))]
    }

    /// Clamps signed lanes to 0..255, without a branch.
    #[inline(always)]
    pub fn clamp_to_byte(self) -> Self {
        Self(i32x4_min(i32x4_max(self.0, i32x4_splat(0)), i32x4_splat(255)))
    }

    /// Sixteen lanes below 256, as bytes.
    #[inline(always)]
    pub fn bytes([a, b, c, d]: [Self; 4]) -> [u8; 16] {
        let by_lane = (a ^ (b << 8)) ^ ((c << 16) ^ (d << 24));
        bytemuck::cast(move_bytes(
            by_lane.0,
            u8x16(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
        ))
    }
}

/// V8 makes one instruction of a swizzle by a constant, but builds a shuffle's pattern anew each
/// time. LLVM would turn the first into the second, if it saw in time that `zero` is zero.
#[inline(always)]
fn move_bytes(x: v128, pattern: v128) -> v128 {
    let zero = u32x4_splat(u32::from(u32x4_bitmask(x)) >> 4);
    u8x16_swizzle(x, v128_or(pattern, zero))
}
