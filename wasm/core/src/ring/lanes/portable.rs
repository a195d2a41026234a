use core::array::from_fn;
use core::hint::black_box;
use core::ops::{Add, BitAnd, BitXor, Mul, Shl, Shr, Sub};

use super::Lanes;
use crate::ring::Word;

/// Four words in an array, for targets and word sizes with no vector instructions.
#[derive(Clone, Copy)]
pub struct Portable<W>([W; 4]);

impl<W: Word> Portable<W> {
    #[inline(always)]
    fn zip(self, other: Self, op: impl Fn(u64, u64) -> u64) -> Self {
        Self(from_fn(|lane| W::truncate(op(self.0[lane].into(), other.0[lane].into()))))
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $op:expr) => {
        impl<W: Word> $name for Portable<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, $op)
            }
        }
    };
    (shift $name:ident, $method:ident) => {
        impl<W: Word> $name<u32> for Portable<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, bits: u32) -> Self {
                self.zip(self, |word, _| word.$method(bits))
            }
        }
    };
}

operator!(Add, add, u64::wrapping_add);
operator!(Sub, sub, u64::wrapping_sub);
operator!(Mul, mul, u64::wrapping_mul);
operator!(BitAnd, bitand, u64::bitand);
operator!(BitXor, bitxor, u64::bitxor);
operator!(shift Shl, shl);
operator!(shift Shr, shr);

impl<W: Word> Lanes for Portable<W> {
    type Word = W;

    #[inline(always)]
    fn new(words: [W; 4]) -> Self {
        Self(words)
    }

    #[inline(always)]
    fn words(self) -> [W; 4] {
        self.0
    }

    #[inline(always)]
    fn splat(word: W) -> Self {
        Self([word; 4])
    }

    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].mul_high(other.0[lane])))
    }

    #[inline(always)]
    fn fold(self, bound: Self) -> Self {
        self.zip(bound, |word, bound| {
            debug_assert!(word / 2 < bound);
            let less = word.wrapping_sub(bound);
            // Hidden from the compiler, which would turn it into a choice that may branch.
            less.wrapping_add(bound & black_box((less as i64 >> 63) as u64))
        })
    }

    #[inline(always)]
    fn transpose(rows: [Self; 4]) -> [Self; 4] {
        from_fn(|column| Self(from_fn(|row| rows[row].0[column])))
    }
}

impl Portable<u32> {
    /// Rotates each lane towards its high bit.
    #[inline(always)]
    pub fn rotate_left<const BITS: u32>(self) -> Self {
        Self(self.0.map(|word| word.rotate_left(BITS)))
    }

    /// Builds each lane from four of the bytes, least significant first. One past the end is 0.
    #[inline(always)]
    pub fn pick(bytes: &[u8; 16], pattern: [[u8; 4]; 4]) -> Self {
        Self(pattern.map(|lane| {
            u32::from_le_bytes(lane.map(|at| *bytes.get(usize::from(at)).unwrap_or(&0)))
        }))
    }

    /// The sum of the products of each lane's signed 16-bit halves.
    #[inline(always)]
    pub fn dot_halves(self, other: Self) -> Self {
        let product = |a: u64, b: u64| i32::from(a as i16) * i32::from(b as i16);
        self.zip(other, |a, b| (product(a, b) + product(a >> 16, b >> 16)) as u64)
    }

    /// Replaces each byte with the number of its ones.
    #[inline(always)]
    pub fn ones_by_byte(self) -> Self {
        Self(self.0.map(|word| {
            let pairs = word - (word >> 1 & 0x5555_5555);
            let nibbles = (pairs & 0x3333_3333) + (pairs >> 2 & 0x3333_3333);
            (nibbles + (nibbles >> 4)) & 0x0f0f_0f0f
        }))
    }

    /// Gives each of the eight 16-bit halves a lane of its own.
    #[inline(always)]
    pub fn spread_halves(self) -> [Self; 2] {
        bytemuck::cast::<_, [[u16; 4]; 2]>(self.0).map(|halves| Self(halves.map(u32::from)))
    }

    /// Clamps signed lanes to 0..255, without a branch.
    #[inline(always)]
    pub fn clamp_to_byte(self) -> Self {
        Self(self.0.map(|word| {
            let positive = word & !(word as i32 >> 31) as u32;
            (positive | ((255 - positive as i32) >> 31) as u32) & 255
        }))
    }

    /// Sixteen lanes below 256, as bytes.
    #[inline(always)]
    pub fn bytes(vectors: [Self; 4]) -> [u8; 16] {
        from_fn(|at| {
            let word = vectors[at / 4].0[at % 4];
            debug_assert!(word < 256);
            word as u8
        })
    }
}
