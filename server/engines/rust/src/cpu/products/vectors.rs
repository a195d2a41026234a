//! The few operations on vectors of 64-bit words that integer arithmetic needs.

use std::arch::x86_64::{__m256i, __m512i};

use bytemuck::{Pod, bytes_of, cast, cast_slice, cast_slice_mut, pod_read_unaligned};
use pulp::x86::V3;

pulp::simd_type! {
    pub struct Ifma {
        pub avx2: "avx2",
        pub bmi2: "bmi2",
        pub fma: "fma",
        pub avx512f: "avx512f",
        pub avx512ifma: "avx512ifma",
    }
}

pub const HALF_BITS: u32 = 52;

pub trait Vectors: Copy {
    type Words: Pod;
    const LANES: usize = size_of::<Self::Words>() / 8;

    fn splat(self, word: u64) -> Self::Words;
    fn add(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn sub(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn and(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn left(self, a: Self::Words, bits: u32) -> Self::Words;
    fn right(self, a: Self::Words, bits: u32) -> Self::Words;
    /// Of the low 32 bits of each.
    fn long_product(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// Takes [0, 2·bound) to [0, bound), for a bound of at most 2^63.
    fn fold(self, a: Self::Words, bound: Self::Words) -> Self::Words;

    #[inline(always)]
    fn load(words: &[u64]) -> Self::Words {
        pod_read_unaligned(cast_slice(words))
    }

    #[inline(always)]
    fn store(words: Self::Words, out: &mut [u64]) {
        cast_slice_mut(out).copy_from_slice(bytes_of(&words));
    }

    /// The top word of a·b, at most two short.
    #[inline(always)]
    fn high_product(self, a: Self::Words, b: Self::Words) -> Self::Words {
        let (a_high, b_high) = (self.right(a, 32), self.right(b, 32));
        let first = self.right(self.long_product(a_high, b), 32);
        let second = self.right(self.long_product(a, b_high), 32);
        self.add(self.long_product(a_high, b_high), self.add(first, second))
    }

    #[inline(always)]
    fn low_product(self, a: Self::Words, b: Self::Words) -> Self::Words {
        let (a_high, b_high) = (self.right(a, 32), self.right(b, 32));
        let crossed = self.add(self.long_product(a_high, b), self.long_product(a, b_high));
        self.add(self.long_product(a, b), self.left(crossed, 32))
    }
}

/// Adds one half of the product of the low [`HALF_BITS`] of `a` and of `b`.
pub trait Fused: Vectors {
    fn add_low_half(self, sum: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words;
    fn add_high_half(self, sum: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words;
}

impl Fused for Ifma {
    #[inline(always)]
    fn add_low_half(self, sum: __m512i, a: __m512i, b: __m512i) -> __m512i {
        self.avx512ifma._mm512_madd52lo_epu64(sum, a, b)
    }

    #[inline(always)]
    fn add_high_half(self, sum: __m512i, a: __m512i, b: __m512i) -> __m512i {
        self.avx512ifma._mm512_madd52hi_epu64(sum, a, b)
    }
}

macro_rules! vectors {
    ($simd:ty, $set:ident, $words:ty, $lanes:literal, [$add:ident, $sub:ident, $and:ident, $left:ident, $right:ident, $product:ident], $fold:expr) => {
        impl Vectors for $simd {
            type Words = $words;

            #[inline(always)]
            fn splat(self, word: u64) -> $words {
                cast([word; $lanes])
            }

            #[inline(always)]
            fn add(self, a: $words, b: $words) -> $words {
                self.$set.$add(a, b)
            }

            #[inline(always)]
            fn sub(self, a: $words, b: $words) -> $words {
                self.$set.$sub(a, b)
            }

            #[inline(always)]
            fn and(self, a: $words, b: $words) -> $words {
                self.$set.$and(a, b)
            }

            #[inline(always)]
            fn left(self, a: $words, bits: u32) -> $words {
                self.$set.$left(a, self.splat(bits.into()))
            }

            #[inline(always)]
            fn right(self, a: $words, bits: u32) -> $words {
                self.$set.$right(a, self.splat(bits.into()))
            }

            #[inline(always)]
            fn long_product(self, a: $words, b: $words) -> $words {
                self.$set.$product(a, b)
            }

            #[inline(always)]
            fn fold(self, a: $words, bound: $words) -> $words {
                $fold(self, a, self.sub(a, bound))
            }
        }
    };
}

vectors!(
    V3,
    avx2,
    __m256i,
    4,
    [
        _mm256_add_epi64,
        _mm256_sub_epi64,
        _mm256_and_si256,
        _mm256_sllv_epi64,
        _mm256_srlv_epi64,
        _mm256_mul_epu32
    ],
    unless_negative
);

vectors!(
    Ifma,
    avx512f,
    __m512i,
    8,
    [
        _mm512_add_epi64,
        _mm512_sub_epi64,
        _mm512_and_si512,
        _mm512_sllv_epi64,
        _mm512_srlv_epi64,
        _mm512_mul_epu32
    ],
    lesser
);

#[inline(always)]
fn unless_negative(simd: V3, whole: __m256i, less: __m256i) -> __m256i {
    cast(simd.avx._mm256_blendv_pd(cast(less), cast(whole), cast(less)))
}

#[inline(always)]
fn lesser(simd: Ifma, whole: __m512i, less: __m512i) -> __m512i {
    simd.avx512f._mm512_min_epu64(whole, less)
}
