//! AVX2 has no wide integer product, but a fused multiply-add gives both halves of one exactly.
//!
//! A sum's high part starts at 2^100, so it stays a multiple of 2^48 while products below 2^100 in
//! all are added. The low part collects what each of those roundings lost, at most 2^47 a time.

use bytemuck::{cast, pod_read_unaligned};
use pulp::x86::V3;
use pulp::{Simd, f64x4, u64x4};

use super::Arithmetic;
use crate::ring::Prime;

const HIGH_START: f64 = (1u128 << 100) as f64;
/// Adding it rounds a double in [0, 2^52) to a whole number, which is then its mantissa.
const WHOLE: f64 = (1u64 << 52) as f64;

#[derive(Clone, Copy)]
pub struct Doubles {
    simd: V3,
    prime: f64x4,
    reciprocal: f64x4,
}

impl Doubles {
    #[inline(always)]
    pub fn new(simd: V3, prime: &Prime) -> Self {
        let prime = prime.value as f64;
        Self { simd, prime: simd.splat_f64s(prime), reciprocal: simd.splat_f64s(1.0 / prime) }
    }

    /// x less its nearest multiple of the prime, as far as `rounder` lets x/prime be rounded.
    #[inline(always)]
    fn centred(self, x: f64x4, rounder: f64) -> f64x4 {
        let (simd, rounder) = (self.simd, self.simd.splat_f64s(rounder));
        let quotient = simd.sub_f64s(simd.mul_add_f64s(x, self.reciprocal, rounder), rounder);
        simd.negate_mul_add_f64s(quotient, self.prime, x)
    }
}

impl Arithmetic for Doubles {
    const LANES: usize = 4;
    type Vector = f64x4;
    type Sum = [f64x4; 2];

    #[inline(always)]
    fn load(self, words: &[u64]) -> f64x4 {
        let whole = self.simd.splat_f64s(WHOLE);
        let words: u64x4 = pod_read_unaligned(bytemuck::cast_slice(words));
        self.simd.sub_f64s(cast(self.simd.or_u64s(words, cast(whole))), whole)
    }

    #[inline(always)]
    fn splat(self, word: u64) -> f64x4 {
        self.load(&[word; 4])
    }

    #[inline(always)]
    fn zero(self) -> [f64x4; 2] {
        [self.simd.splat_f64s(HIGH_START), self.simd.splat_f64s(0.0)]
    }

    #[inline(always)]
    fn add_product(self, [high, low]: [f64x4; 2], a: f64x4, b: f64x4) -> [f64x4; 2] {
        let simd = self.simd;
        let rounded = simd.mul_add_f64s(a, b, high);
        [rounded, simd.add_f64s(low, simd.mul_add_f64s(a, b, simd.sub_f64s(high, rounded)))]
    }

    #[inline(always)]
    fn reduce(self, [high, low]: [f64x4; 2], out: &mut [u64]) {
        let (simd, whole) = (self.simd, self.simd.splat_f64s(WHOLE));
        let high = self.centred(simd.sub_f64s(high, simd.splat_f64s(HIGH_START)), WHOLE);
        // This sum has a sign, which half as much again leaves room for.
        let rest = self.centred(simd.add_f64s(high, low), 1.5 * WHOLE);
        let negative = simd.less_than_f64s(rest, simd.splat_f64s(0.0));
        let rest = simd.add_f64s(rest, cast(simd.and_u64s(cast(negative), cast(self.prime))));
        let words = simd.xor_u64s(cast(simd.add_f64s(rest, whole)), cast(whole));
        out.copy_from_slice(&cast::<u64x4, [u64; 4]>(words));
    }
}
