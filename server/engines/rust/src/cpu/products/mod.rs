//! Sums of products modulo a prime, reduced once. Everything but the transforms is made of them.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod ifma;
mod portable;

use crate::ring::Prime;

/// Vector code takes primes and operands of up to this many bits.
pub const VECTOR_BITS: u32 = 48;

/// The instructions to use.
#[derive(Clone, Copy)]
pub enum Path {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "x86_64")]
    Ifma(ifma::Ifma),
}

/// Entry i is `limb[i] * factor[i >> run_bits]`, or `limb[i]` if the factor is empty.
#[derive(Clone, Copy, Default)]
pub struct Product<'a> {
    pub limb: &'a [u64],
    pub factor: &'a [u64],
    pub run_bits: u32,
}

impl Path {
    /// Those that this processor has, quickest first.
    pub fn available() -> Vec<Self> {
        let paths = [
            #[cfg(target_arch = "x86_64")]
            ifma::Ifma::try_new().map(Self::Ifma),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Self::Avx2),
            Some(Self::Portable),
        ];
        paths.into_iter().flatten().collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Ifma(_) => "ifma",
        }
    }

    /// Whether operands modulo this prime must fit [`VECTOR_BITS`].
    pub fn is_vector(self, prime: &Prime) -> bool {
        !matches!(self, Self::Portable) && prime.bits <= VECTOR_BITS
    }

    /// Lets the compiler use this path's instructions in `work`, which must be inlined.
    #[inline(always)]
    pub fn vectorize(self, work: impl FnOnce()) {
        match self {
            Self::Portable => work(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.vectorize(work),
            #[cfg(target_arch = "x86_64")]
            Self::Ifma(simd) => simd.vectorize(work),
        }
    }

    /// Writes the sum's entries from `start` on. Factors are reduced, and the limbs' entries add
    /// up to less than 2^63, or 2^52 in vector code.
    pub fn sum(self, prime: &Prime, products: &[Product], start: usize, out: &mut [u64]) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) if self.is_vector(prime) => simd.vectorize(
                #[inline(always)]
                || sum(avx2::Doubles::new(simd, prime), products, start, out),
            ),
            #[cfg(target_arch = "x86_64")]
            Self::Ifma(simd) if self.is_vector(prime) => simd.vectorize(
                #[inline(always)]
                || sum(ifma::Halves::new(simd, prime), products, start, out),
            ),
            _ => self.vectorize(
                #[inline(always)]
                || sum(portable::Wide(prime), products, start, out),
            ),
        }
    }
}

/// One way to add up exact products, several entries at a time.
trait Arithmetic: Copy {
    const LANES: usize;
    type Vector: Copy;
    type Sum: Copy;

    fn load(self, words: &[u64]) -> Self::Vector;
    fn splat(self, word: u64) -> Self::Vector;
    fn zero(self) -> Self::Sum;
    fn add(self, sum: Self::Sum, a: Self::Vector) -> Self::Sum;
    fn add_product(self, sum: Self::Sum, a: Self::Vector, b: Self::Vector) -> Self::Sum;
    fn reduce(self, sum: Self::Sum, out: &mut [u64]);
}

/// Independent sums, enough to hide a product's latency and few enough for the registers.
const AT_ONCE: usize = 4;

#[inline(always)]
fn sum<A: Arithmetic>(arithmetic: A, products: &[Product], start: usize, out: &mut [u64]) {
    let width = AT_ONCE * A::LANES;
    for (chunk, out) in out.chunks_exact_mut(width).enumerate() {
        let at = start + chunk * width;
        let mut sums = [arithmetic.zero(); AT_ONCE];
        for product in products {
            let limb = product.limb[at..at + width].chunks_exact(A::LANES);
            if product.run_bits > 0 {
                let factor = arithmetic.splat(product.factor[at >> product.run_bits]);
                for (sum, a) in sums.iter_mut().zip(limb) {
                    *sum = arithmetic.add_product(*sum, arithmetic.load(a), factor);
                }
            } else if let Some(factor) = product.factor.get(at..at + width) {
                for ((sum, a), b) in sums.iter_mut().zip(limb).zip(factor.chunks_exact(A::LANES)) {
                    *sum = arithmetic.add_product(*sum, arithmetic.load(a), arithmetic.load(b));
                }
            } else {
                for (sum, a) in sums.iter_mut().zip(limb) {
                    *sum = arithmetic.add(*sum, arithmetic.load(a));
                }
            }
        }
        for (sum, out) in sums.into_iter().zip(out.chunks_exact_mut(A::LANES)) {
            arithmetic.reduce(sum, out);
        }
    }
}
