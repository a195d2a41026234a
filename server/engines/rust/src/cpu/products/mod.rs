//! Sums of products modulo a prime, reduced once. Everything but the transforms is made of them.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod digits;
#[cfg(target_arch = "x86_64")]
mod ifma;
#[cfg(all(test, target_arch = "x86_64"))]
mod model;
mod portable;
#[cfg(target_arch = "x86_64")]
mod vectors;

use crate::ring::Prime;

/// Vector units have quicker products for primes and operands of up to this many bits.
pub const NARROW_BITS: u32 = 48;

/// The instructions to use.
#[derive(Clone, Copy)]
pub enum Path {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "x86_64")]
    Ifma(vectors::Ifma),
}

/// The terms of a sum.
#[derive(Default)]
pub struct Products<'a> {
    paired: Vec<[&'a [u64]; 2]>,
    /// Each with the logarithm of its factor's runs.
    scaled: Vec<([&'a [u64]; 2], u32)>,
}

impl<'a> Products<'a> {
    /// A shorter factor has one word for each run of the limb's entries.
    pub fn push(&mut self, limb: &'a [u64], factor: &'a [u64]) {
        match limb.len().ilog2() - factor.len().ilog2() {
            0 => self.paired.push([limb, factor]),
            run_bits => self.scaled.push(([limb, factor], run_bits)),
        }
    }

    pub fn clear(&mut self) {
        self.paired.clear();
        self.scaled.clear();
    }
}

impl Path {
    /// Those that this processor has, quickest first.
    pub fn available() -> Vec<Self> {
        let paths = [
            #[cfg(target_arch = "x86_64")]
            vectors::Ifma::try_new().map(Self::Ifma),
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

    /// Whether operands modulo this prime must fit [`NARROW_BITS`].
    pub fn is_narrow(self, prime: &Prime) -> bool {
        !matches!(self, Self::Portable) && prime.bits <= NARROW_BITS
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
    /// up to less than 2^63, or 2^52 if the prime [`Self::is_narrow`].
    pub fn sum(self, prime: &Prime, products: &Products, start: usize, out: &mut [u64]) {
        let job = (products, start, out);
        match self {
            Self::Portable => sum(portable::Wide(prime), job),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(vectors) => vectors.vectorize(
                #[inline(always)]
                || match self.is_narrow(prime) {
                    true => sum(avx2::Doubles::new(vectors, prime), job),
                    false => sum(digits::Digits { vectors, prime: *prime }, job),
                },
            ),
            #[cfg(target_arch = "x86_64")]
            Self::Ifma(vectors) => vectors.vectorize(
                #[inline(always)]
                || match self.is_narrow(prime) {
                    true => sum(ifma::Halves::new(vectors, prime), job),
                    false => sum(digits::Digits { vectors, prime: *prime }, job),
                },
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
    fn add_product(self, sum: Self::Sum, a: Self::Vector, b: Self::Vector) -> Self::Sum;
    fn reduce(self, sum: Self::Sum, out: &mut [u64]);
}

/// Independent sums, enough to hide a product's latency and few enough for the registers.
const AT_ONCE: usize = 4;

#[inline(always)]
fn sum<A: Arithmetic>(arithmetic: A, (products, start, out): (&Products, usize, &mut [u64])) {
    let width = AT_ONCE * A::LANES;
    for (chunk, out) in out.chunks_exact_mut(width).enumerate() {
        let at = start + chunk * width;
        let mut sums = [arithmetic.zero(); AT_ONCE];
        for [limb, factor] in &products.paired {
            let [a, b] = [&limb[at..at + width], &factor[at..at + width]];
            let pairs = a.chunks_exact(A::LANES).zip(b.chunks_exact(A::LANES));
            for (sum, (a, b)) in sums.iter_mut().zip(pairs) {
                *sum = arithmetic.add_product(*sum, arithmetic.load(a), arithmetic.load(b));
            }
        }
        for ([limb, factor], run_bits) in &products.scaled {
            let factor = arithmetic.splat(factor[at >> run_bits]);
            for (sum, a) in sums.iter_mut().zip(limb[at..at + width].chunks_exact(A::LANES)) {
                *sum = arithmetic.add_product(*sum, arithmetic.load(a), factor);
            }
        }
        for (sum, out) in sums.into_iter().zip(out.chunks_exact_mut(A::LANES)) {
            arithmetic.reduce(sum, out);
        }
    }
}
