//! AVX-512 IFMA adds the low or the high 52 bits of eight products in one instruction.

use std::arch::x86_64::__m512i;

use bytemuck::{cast, cast_slice, pod_read_unaligned};

use super::Arithmetic;
use super::vectors::Vectors;
use crate::ring::Prime;

pulp::simd_type! {
    pub struct Ifma {
        pub avx2: "avx2",
        pub bmi2: "bmi2",
        pub fma: "fma",
        pub avx512f: "avx512f",
        pub avx512ifma: "avx512ifma",
    }
}

const HALF_BITS: u32 = 52;

#[derive(Clone, Copy)]
pub struct Halves {
    simd: Ifma,
    prime: __m512i,
    /// −prime modulo 2^52.
    negated: __m512i,
    /// 2^52 modulo the prime.
    radix: __m512i,
    /// Shoup's quotients for 1 and for `radix`.
    quotients: [__m512i; 2],
}

impl Halves {
    #[inline(always)]
    pub fn new(simd: Ifma, prime: &Prime) -> Self {
        let splat = |word: u64| cast([word; 8]);
        let (prime, whole) = (prime.value, 1u64 << HALF_BITS);
        let radix = whole % prime;
        let quotient = (u128::from(radix) << HALF_BITS) / u128::from(prime);
        Self {
            simd,
            prime: splat(prime),
            negated: splat(whole - prime),
            radix: splat(radix),
            quotients: [splat(whole / prime), splat(quotient as u64)],
        }
    }
}

impl Arithmetic for Halves {
    const LANES: usize = 8;
    type Vector = __m512i;
    type Sum = [__m512i; 2];

    #[inline(always)]
    fn load(self, words: &[u64]) -> __m512i {
        pod_read_unaligned(cast_slice(words))
    }

    #[inline(always)]
    fn splat(self, word: u64) -> __m512i {
        cast([word; 8])
    }

    #[inline(always)]
    fn zero(self) -> [__m512i; 2] {
        [self.splat(0); 2]
    }

    #[inline(always)]
    fn add_product(self, [high, low]: [__m512i; 2], a: __m512i, b: __m512i) -> [__m512i; 2] {
        let ifma = self.simd.avx512ifma;
        [ifma._mm512_madd52hi_epu64(high, a, b), ifma._mm512_madd52lo_epu64(low, a, b)]
    }

    /// Each half's quotient is at most one short, so the rest is below four times the prime. The
    /// products read only 52 bits of the low half, whose carries go to the high one.
    #[inline(always)]
    fn reduce(self, [high, low]: [__m512i; 2], out: &mut [u64]) {
        let (avx, ifma) = (self.simd.avx512f, self.simd.avx512ifma);
        let high = avx._mm512_add_epi64(high, avx._mm512_srli_epi64::<HALF_BITS>(low));
        let quotient = ifma._mm512_madd52hi_epu64(self.splat(0), low, self.quotients[0]);
        let quotient = ifma._mm512_madd52hi_epu64(quotient, high, self.quotients[1]);
        let rest = ifma._mm512_madd52lo_epu64(low, high, self.radix);
        let rest = ifma._mm512_madd52lo_epu64(rest, quotient, self.negated);
        let rest = avx._mm512_and_si512(rest, self.splat((1 << HALF_BITS) - 1));
        let rest = self.simd.fold(rest, avx._mm512_add_epi64(self.prime, self.prime));
        out.copy_from_slice(&cast::<__m512i, [u64; 8]>(self.simd.fold(rest, self.prime)));
    }
}
