//! The NTT's factors. Twiddle k is the root to the power of k's bits in reverse.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::array::from_fn;

use super::lanes::Lanes;
use super::{Factor, Modulus, Word};

/// The smallest primitive 2N-th root of unity.
#[inline(never)]
pub fn smallest_root<W: Word>(modulus: &Modulus<W>, degree: usize) -> u64 {
    let (q, n) = (modulus.prime(), degree as u64);
    let some = (2..q)
        .map(|candidate| modulus.power(candidate, (q - 1) / (2 * n)))
        .find(|&root| modulus.power(root, n) == q - 1)
        .expect("the prime is 1 modulo 2N");
    let stride = modulus.constant(modulus.power(some, 8));
    let mut roots = W::Lanes::new([1, 3, 5, 7].map(|odd| W::truncate(modulus.power(some, odd))));
    (0..degree / 4).fold(some, |smallest, _| {
        roots = modulus.mul(roots, stride).fold(modulus.q);
        roots.words().into_iter().map(W::into).fold(smallest, u64::min)
    })
}

/// Two layers' factors: the outer layer's, then the inner layer's for each half.
pub(super) type Trio<W> = [Factor<<W as Word>::Lanes>; 3];

/// A source of twiddles.
pub trait Twiddles<W: Word> {
    /// One of the first N/4, in every lane.
    fn across(&self, index: usize) -> Factor<W::Lanes>;
    /// Those of the two innermost layers, for one square of sixteen words.
    fn within(&self, square: usize) -> Trio<W>;
}

/// Works each twiddle out when it is wanted, from one power for each byte of its index.
pub struct Powers<W: Word> {
    modulus: Modulus<W>,
    degree: usize,
    by_byte: [[W; 256]; 2],
}

impl<W: Word> Powers<W> {
    pub(super) fn new(modulus: Modulus<W>, degree: usize) -> Self {
        assert!(degree.is_power_of_two() && (16..=1 << 16).contains(&degree));
        let root = smallest_root(&modulus, degree);
        let mut by_byte = [[W::truncate(1); 256]; 2];
        for bit in 0..16 {
            let step = modulus.power(root, degree as u64 >> (bit + 1));
            let (known, next) = by_byte[bit / 8].split_at_mut(1 << (bit % 8));
            for (next, &known) in next.iter_mut().zip(&*known) {
                *next = W::truncate(modulus.product(known.into(), step));
            }
        }
        Self { modulus, degree, by_byte }
    }

    /// Four twiddles, `stride` apart.
    #[inline(never)]
    fn four(&self, first: usize, stride: usize) -> Factor<W::Lanes> {
        let by_byte = |byte: usize| {
            Lanes::new(from_fn(|lane| {
                self.by_byte[byte][(first + lane * stride) >> (8 * byte) & 255]
            }))
        };
        let modulus = &self.modulus;
        modulus.factor(modulus.product_of(by_byte(0), by_byte(1)))
    }
}

impl<W: Word> Twiddles<W> for Powers<W> {
    fn across(&self, index: usize) -> Factor<W::Lanes> {
        self.four(index, 0)
    }

    fn within(&self, square: usize) -> Trio<W> {
        let outer = self.degree / 4 + 4 * square;
        [self.four(outer, 1), self.four(2 * outer, 2), self.four(2 * outer + 1, 2)]
    }
}

/// Keeps every twiddle, in 2N words.
#[cfg(feature = "alloc")]
pub struct Table<W: Word> {
    across: Vec<[W; 2]>,
    within: Vec<Trio<W>>,
}

#[cfg(feature = "alloc")]
impl<W: Word> Table<W> {
    pub(super) fn new(powers: &Powers<W>) -> Self {
        let mut across = Vec::with_capacity(powers.degree / 4);
        for first in (0..powers.degree / 4).step_by(4) {
            across.extend(pairs(powers.four(first, 1)));
        }
        Self { across, within: (0..powers.degree / 16).map(|at| powers.within(at)).collect() }
    }

    /// Gives every twiddle another form.
    pub(super) fn convert(&mut self, form: impl Fn(Factor<W::Lanes>) -> Factor<W::Lanes>) {
        self.within.as_flattened_mut().iter_mut().for_each(|w| *w = form(*w));
        for four in self.across.as_chunks_mut::<4>().0 {
            let [value, quotient] = from_fn(|part| Lanes::new(from_fn(|lane| four[lane][part])));
            *four = pairs(form(Factor { value, quotient }));
        }
    }
}

#[cfg(feature = "alloc")]
impl<W: Word> Twiddles<W> for Table<W> {
    #[inline(always)]
    fn across(&self, index: usize) -> Factor<W::Lanes> {
        let [value, quotient] = self.across[index];
        Factor { value: Lanes::splat(value), quotient: Lanes::splat(quotient) }
    }

    #[inline(always)]
    fn within(&self, square: usize) -> Trio<W> {
        self.within[square]
    }
}

#[cfg(feature = "alloc")]
fn pairs<L: Lanes>(Factor { value, quotient }: Factor<L>) -> [[L::Word; 2]; 4] {
    from_fn(|lane| [value.words()[lane], quotient.words()[lane]])
}

/// The best source that this build has.
#[cfg(feature = "alloc")]
pub type Source<W> = Table<W>;
/// The best source that this build has.
#[cfg(not(feature = "alloc"))]
pub type Source<W> = Powers<W>;
