//! The negacyclic NTT in OpenFHE's convention: the smallest root, and bit-reversed evaluations.
//!
//! Each pass over memory does two layers with Harvey's lazy butterflies. The two layers that
//! pair neighbouring words run on transposed vectors, so that every butterfly fills four lanes.

use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;

use super::lanes::{Lanes, reread};
use super::{Coefficients, Evaluations, Factor, Modulus, Word};

/// The smallest primitive 2N-th root of unity.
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
type Trio<W> = [Factor<<W as Word>::Lanes>; 3];

/// The root's powers in bit-reversed order, with their quotients.
struct Twiddles<W: Word> {
    modulus: Modulus<W>,
    /// The first quarter, which the layers across vectors use one at a time.
    across: Vec<[W; 2]>,
    /// The rest, as the two layers within vectors use it.
    within: Vec<Trio<W>>,
}

impl<W: Word> Twiddles<W> {
    fn new(modulus: Modulus<W>, degree: usize, root: u64) -> Self {
        assert!(degree.is_power_of_two() && degree >= 16);
        let power = |exponent: usize| modulus.power(root, exponent as u64);
        let mut powers = vec![[0, 2, 1, 3].map(|k| W::truncate(power(k * degree / 4)))];
        while powers.len() < degree / 4 {
            let step = modulus.constant(power(degree / 8 / powers.len()));
            for at in 0..powers.len() {
                powers.push(modulus.mul(Lanes::new(powers[at]), step).fold(modulus.q).words());
            }
        }
        let factor = |words| modulus.factor(Lanes::new(words));
        let (first, second) = powers[..degree / 8].split_at(degree / 16);
        let across = first.iter().flat_map(|&words| {
            let quotients = factor(words).quotient.words();
            from_fn::<_, 4, _>(|lane| [words[lane], quotients[lane]])
        });
        let within =
            second.iter().zip(powers[degree / 8..].as_chunks().0).map(|(&outer, [a, b])| {
                [outer, [a[0], a[2], b[0], b[2]], [a[1], a[3], b[1], b[3]]].map(factor)
            });
        Self { modulus, across: across.collect(), within: within.collect() }
    }

    #[inline(always)]
    fn splat(&self, index: usize) -> Factor<W::Lanes> {
        let [value, quotient] = self.across[index];
        Factor { value: Lanes::splat(value), quotient: Lanes::splat(quotient) }
    }

    /// Whether the layers across vectors are odd in number, so that the outermost runs alone.
    fn has_lone_layer(&self) -> bool {
        self.across.len().ilog2() % 2 == 1
    }

    /// The number of blocks in each two-layer pass across vectors, from the outermost.
    fn passes(&self) -> impl DoubleEndedIterator<Item = usize> {
        (u32::from(self.has_lone_layer())..self.across.len().ilog2()).step_by(2).map(|log| 1 << log)
    }

    #[inline(always)]
    fn lone_layer(&self, words: &mut [W], butterfly: impl Butterfly<W>) {
        let (w, modulus) = (self.splat(1), self.modulus);
        let (low, high) = words.split_at_mut(words.len() / 2);
        for (x, y) in low.as_chunks_mut().0.iter_mut().zip(high.as_chunks_mut().0) {
            [*x, *y] =
                butterfly(&modulus, Lanes::new(*x), Lanes::new(*y), *reread(&w)).map(Lanes::words);
        }
    }

    #[inline(always)]
    fn pass_across(&self, words: &mut [W], blocks: usize, layers: impl TwoLayers<W>) {
        let modulus = self.modulus;
        let vectors = words.as_chunks_mut::<4>().0;
        let quarter = vectors.len() / blocks / 4;
        for (block, at) in vectors.chunks_exact_mut(4 * quarter).zip(blocks..) {
            let w = [self.splat(at), self.splat(2 * at), self.splat(2 * at + 1)];
            let (low, high) = block.split_at_mut(2 * quarter);
            let ((a, b), (c, d)) = (low.split_at_mut(quarter), high.split_at_mut(quarter));
            for i in 0..quarter {
                let x = [a[i], b[i], c[i], d[i]].map(Lanes::new);
                [a[i], b[i], c[i], d[i]] = layers(&modulus, x, reread(&w)).map(Lanes::words);
            }
        }
    }

    #[inline(always)]
    fn pass_within(&self, words: &mut [W], layers: impl TwoLayers<W>) {
        let modulus = self.modulus;
        assert_eq!(words.len(), 16 * self.within.len());
        for (square, w) in words.as_chunks_mut().0.as_chunks_mut().0.iter_mut().zip(&self.within) {
            let x = Lanes::transpose(square.map(Lanes::new));
            *square = Lanes::transpose(layers(&modulus, x, w)).map(Lanes::words);
        }
    }
}

trait Butterfly<W: Word>:
    Fn(&Modulus<W>, W::Lanes, W::Lanes, Factor<W::Lanes>) -> [W::Lanes; 2]
{
}
impl<W: Word, F: Fn(&Modulus<W>, W::Lanes, W::Lanes, Factor<W::Lanes>) -> [W::Lanes; 2]>
    Butterfly<W> for F
{
}

trait TwoLayers<W: Word>: Fn(&Modulus<W>, [W::Lanes; 4], &Trio<W>) -> [W::Lanes; 4] {}
impl<W: Word, F: Fn(&Modulus<W>, [W::Lanes; 4], &Trio<W>) -> [W::Lanes; 4]> TwoLayers<W> for F {}

/// From coefficients to evaluations.
pub struct ForwardNtt<W: Word>(Twiddles<W>);

impl<W: Word> ForwardNtt<W> {
    /// Builds the tables for one prime and degree.
    pub fn new(modulus: Modulus<W>, degree: usize) -> Self {
        Self(Twiddles::new(modulus, degree, smallest_root(&modulus, degree)))
    }

    /// The transform's modulus.
    pub fn modulus(&self) -> Modulus<W> {
        self.0.modulus
    }

    /// Transforms in place.
    pub fn apply<'a>(&self, Coefficients(words): Coefficients<'a, W>) -> Evaluations<'a, W> {
        if self.0.has_lone_layer() {
            self.0.lone_layer(words, Self::butterfly);
        }
        for blocks in self.0.passes() {
            self.0.pass_across(words, blocks, Self::two_layers);
        }
        self.0.pass_within(words, Self::two_layers);
        Evaluations(words)
    }

    /// Cooley–Tukey. Inputs below 4q give x < 2q and y < 2q, so both outputs are below 4q.
    #[inline(always)]
    fn butterfly(m: &Modulus<W>, x: W::Lanes, y: W::Lanes, w: Factor<W::Lanes>) -> [W::Lanes; 2] {
        let (x, y) = (x.fold(m.twice), m.mul(y, w));
        [x + y, x + m.twice - y]
    }

    #[inline(always)]
    fn two_layers(m: &Modulus<W>, [a, b, c, d]: [W::Lanes; 4], w: &Trio<W>) -> [W::Lanes; 4] {
        let ([a, c], [b, d]) = (Self::butterfly(m, a, c, w[0]), Self::butterfly(m, b, d, w[0]));
        let ([a, b], [c, d]) = (Self::butterfly(m, a, b, w[1]), Self::butterfly(m, c, d, w[2]));
        [a, b, c, d]
    }
}

/// From evaluations to N times the coefficients. Callers fold 1/N into a product they make anyway.
pub struct InverseNtt<W: Word>(Twiddles<W>);

impl<W: Word> InverseNtt<W> {
    /// Builds the tables for one prime and degree.
    pub fn new(modulus: Modulus<W>, degree: usize) -> Self {
        Self(Twiddles::new(modulus, degree, modulus.inverse(smallest_root(&modulus, degree))))
    }

    /// The transform's modulus.
    pub fn modulus(&self) -> Modulus<W> {
        self.0.modulus
    }

    /// Transforms in place. The evaluations must be below 2q.
    pub fn apply<'a>(&self, Evaluations(words): Evaluations<'a, W>) -> Coefficients<'a, W> {
        self.0.pass_within(words, Self::two_layers);
        for blocks in self.0.passes().rev() {
            self.0.pass_across(words, blocks, Self::two_layers);
        }
        if self.0.has_lone_layer() {
            self.0.lone_layer(words, Self::butterfly);
        }
        Coefficients(words)
    }

    /// Gentleman–Sande. Inputs below 2q give a sum and a difference below 4q, and outputs below 2q.
    #[inline(always)]
    fn butterfly(m: &Modulus<W>, x: W::Lanes, y: W::Lanes, w: Factor<W::Lanes>) -> [W::Lanes; 2] {
        [(x + y).fold(m.twice), m.mul(x + m.twice - y, w)]
    }

    #[inline(always)]
    fn two_layers(m: &Modulus<W>, [a, b, c, d]: [W::Lanes; 4], w: &Trio<W>) -> [W::Lanes; 4] {
        let ([a, b], [c, d]) = (Self::butterfly(m, a, b, w[1]), Self::butterfly(m, c, d, w[2]));
        let ([a, c], [b, d]) = (Self::butterfly(m, a, c, w[0]), Self::butterfly(m, b, d, w[0]));
        [a, b, c, d]
    }
}
