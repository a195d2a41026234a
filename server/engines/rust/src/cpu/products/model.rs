//! The AVX-512 path's arithmetic on a model of its instructions, so that any processor tests it.

use veilcast_core::preset::{DEEP, VIDEO};

use super::vectors::{Fused, HALF_BITS, Vectors};
use super::{NARROW_BITS, Products, digits, ifma, sum};
use crate::circuit::max_terms;
use crate::ring::Prime;

#[derive(Clone, Copy)]
struct Model;

type Words = [u64; 8];

fn each(a: Words, b: Words, operation: impl Fn(u64, u64) -> u64) -> Words {
    std::array::from_fn(|lane| operation(a[lane], b[lane]))
}

fn halves(a: u64, b: u64) -> [u64; 2] {
    let whole = 1 << HALF_BITS;
    let product = u128::from(a) % whole * (u128::from(b) % whole);
    [product % whole, product / whole].map(|half| half as u64)
}

impl Vectors for Model {
    type Words = Words;

    fn splat(self, word: u64) -> Words {
        [word; 8]
    }

    fn add(self, a: Words, b: Words) -> Words {
        each(a, b, u64::wrapping_add)
    }

    fn sub(self, a: Words, b: Words) -> Words {
        each(a, b, u64::wrapping_sub)
    }

    fn and(self, a: Words, b: Words) -> Words {
        each(a, b, |a, b| a & b)
    }

    fn left(self, a: Words, bits: u32) -> Words {
        a.map(|a| a << bits)
    }

    fn right(self, a: Words, bits: u32) -> Words {
        a.map(|a| a >> bits)
    }

    fn long_product(self, a: Words, b: Words) -> Words {
        each(a, b, |a, b| u64::from(a as u32) * u64::from(b as u32))
    }

    fn fold(self, a: Words, bound: Words) -> Words {
        each(a, self.sub(a, bound), u64::min)
    }
}

impl Fused for Model {
    fn add_low_half(self, sum: Words, a: Words, b: Words) -> Words {
        self.add(sum, each(a, b, |a, b| halves(a, b)[0]))
    }

    fn add_high_half(self, sum: Words, a: Words, b: Words) -> Words {
        self.add(sum, each(a, b, |a, b| halves(a, b)[1]))
    }
}

#[test]
fn eight_lanes_give_the_schoolbook_sums_for_every_prime() {
    let mut rng = fastrand::Rng::with_seed(8);
    for prime in VIDEO.key_primes().chain(DEEP.key_primes()).map(Prime::new) {
        let mut limb = |bound: u64| -> Vec<u64> {
            (0..1024).map(|at| if at == 0 { bound - 1 } else { rng.u64(..bound) }).collect()
        };
        let pair = |_| [limb(prime.value.max(1 << NARROW_BITS)), limb(prime.value)];
        let pairs: Vec<_> = (0..max_terms(&prime)).map(pair).collect();
        let (mut products, mut found) = (Products::default(), [0; 1024]);
        pairs.iter().for_each(|[limb, factor]| products.push(limb, factor));
        match prime.bits <= NARROW_BITS {
            true => sum(ifma::Halves::new(Model, &prime), (&products, 0, &mut found)),
            false => sum(digits::Digits { vectors: Model, prime }, (&products, 0, &mut found)),
        }
        for (at, &found) in found.iter().enumerate() {
            let total: u128 =
                pairs.iter().map(|[a, b]| u128::from(a[at]) * u128::from(b[at])).sum();
            assert_eq!(
                u128::from(found),
                total % u128::from(prime.value),
                "modulo {}",
                prime.value
            );
        }
    }
}
