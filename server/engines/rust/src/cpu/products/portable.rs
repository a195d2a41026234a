//! One entry at a time, in 128 bits. It takes any prime.

use super::Arithmetic;
use crate::ring::Prime;

#[derive(Clone, Copy)]
pub struct Wide<'a>(pub &'a Prime);

impl Arithmetic for Wide<'_> {
    const LANES: usize = 1;
    type Vector = u64;
    type Sum = u128;

    #[inline(always)]
    fn load(self, words: &[u64]) -> u64 {
        words[0]
    }

    #[inline(always)]
    fn splat(self, word: u64) -> u64 {
        word
    }

    #[inline(always)]
    fn zero(self) -> u128 {
        0
    }

    #[inline(always)]
    fn add_product(self, sum: u128, a: u64, b: u64) -> u128 {
        sum + u128::from(a) * u128::from(b)
    }

    #[inline(always)]
    fn reduce(self, sum: u128, out: &mut [u64]) {
        out[0] = self.0.reduce(sum);
    }
}
