//! The negacyclic NTT in OpenFHE's convention: the smallest root, and bit-reversed evaluations.
//!
//! Most passes over memory do two layers. The two layers that
//! pair neighbouring words run on transposed vectors, so that every butterfly fills four lanes.
//! Within a layer, the inverse's twiddles are the forward ones negated and in reverse, so one
//! table serves both directions.

use core::array::from_fn;
use core::marker::PhantomData;

use super::arithmetic::{Arithmetic, Exact};
use super::lanes::Lanes;
use super::twiddles::{Powers, Source, Trio, Twiddles};
use super::{Coefficients, Evaluations, Factor, Modulus, Word};

/// How an inverse transform leaves the coefficients.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// By their degree.
    Natural,
    /// Each half in bit-reversed order. N must be 64 or more.
    HalvesReversed,
}

/// The transforms for one prime and degree. Both work in place.
pub struct Ntt<W: Word, T = Source<W>, A = Exact> {
    modulus: Modulus<W>,
    degree: usize,
    twiddles: T,
    arithmetic: PhantomData<A>,
}

#[cfg(feature = "alloc")]
impl<W: Word> Ntt<W> {
    /// Builds the table of twiddles.
    #[inline(never)]
    pub fn new(modulus: Modulus<W>, degree: usize) -> Self {
        Self {
            modulus,
            degree,
            twiddles: Source::new(&Powers::new(modulus, degree)),
            arithmetic: PhantomData,
        }
    }

    /// The same passes in another arithmetic, whose scale and offset the caller must undo.
    pub(super) fn convert<A: Arithmetic<W>>(self) -> Ntt<W, Source<W>, A> {
        let Self { modulus, degree, mut twiddles, .. } = self;
        twiddles.convert(|w| A::ready(&modulus, w));
        Ntt { modulus, degree, twiddles, arithmetic: PhantomData }
    }
}

impl<W: Word> Ntt<W, Powers<W>> {
    /// Gives the same results, with more arithmetic and no heap.
    pub fn without_table(modulus: Modulus<W>, degree: usize) -> Self {
        Self { modulus, degree, twiddles: Powers::new(modulus, degree), arithmetic: PhantomData }
    }
}

impl<W: Word, T: Twiddles<W>, A: Arithmetic<W>> Ntt<W, T, A> {
    /// The transforms' modulus.
    pub fn modulus(&self) -> Modulus<W> {
        self.modulus
    }

    /// From coefficients to evaluations.
    #[inline(never)]
    pub fn forward<'a>(&self, Coefficients(words): Coefficients<'a, W>) -> Evaluations<'a, W> {
        assert!(words.len() == self.degree);
        let vectors = words.as_chunks_mut().0;
        for layer in 0..self.lone_layers() {
            self.one_layer::<Forward>(vectors, 1 << layer);
        }
        for blocks in self.pairs_of_layers() {
            self.two_layers::<Forward>(vectors, blocks);
        }
        self.innermost_layers::<Forward>(vectors);
        Evaluations(words)
    }

    /// From evaluations below 2q to N times the coefficients. Callers fold 1/N into a product that
    /// they make anyway.
    pub fn inverse<'a>(&self, evaluations: Evaluations<'a, W>) -> Coefficients<'a, W> {
        Coefficients(self.inverse_in(Order::Natural, evaluations))
    }

    /// [`Self::inverse`], in any order.
    #[inline(never)]
    pub fn inverse_in<'a>(
        &self,
        order: Order,
        Evaluations(words): Evaluations<'a, W>,
    ) -> &'a mut [W] {
        assert!(words.len() == self.degree);
        let (vectors, reversed) = (words.as_chunks_mut().0, order == Order::HalvesReversed);
        self.innermost_layers::<Inverse>(vectors);
        for blocks in self.pairs_of_layers().rev() {
            self.two_layers::<Inverse>(vectors, blocks);
        }
        for layer in (u32::from(reversed)..self.lone_layers()).rev() {
            self.one_layer::<Inverse>(vectors, 1 << layer);
        }
        if reversed {
            self.last_layer_reversed(vectors);
        }
        words
    }

    /// The outermost layer runs alone, and the next too if it has no partner.
    fn lone_layers(&self) -> u32 {
        2 - self.degree.ilog2() % 2
    }

    /// The number of blocks in each two-layer pass across vectors, from the outermost.
    fn pairs_of_layers(&self) -> impl DoubleEndedIterator<Item = usize> {
        let first = self.lone_layers();
        (0..(self.degree.ilog2() - 2 - first) / 2).map(move |pair| 1 << (first + 2 * pair))
    }

    #[inline(always)]
    fn one_layer<D: Direction>(&self, vectors: &mut [[W; 4]], blocks: usize) {
        let (modulus, half) = (self.modulus, vectors.len() / blocks / 2);
        for (at, block) in vectors.chunks_exact_mut(2 * half).enumerate() {
            let w = self.twiddles.across(blocks + D::place(at, blocks));
            let (low, high) = block.split_at_mut(half);
            for (x, y) in low.iter_mut().zip(high) {
                [*x, *y] = D::two::<W, A>(&modulus, [Lanes::new(*x), Lanes::new(*y)], *A::hold(&w))
                    .map(Lanes::words);
            }
        }
    }

    #[inline(always)]
    fn two_layers<D: Direction>(&self, vectors: &mut [[W; 4]], blocks: usize) {
        let (modulus, quarter) = (self.modulus, vectors.len() / blocks / 4);
        for (at, block) in vectors.chunks_exact_mut(4 * quarter).enumerate() {
            let (outer, twiddles) = (blocks + D::place(at, blocks), &self.twiddles);
            let w = [
                twiddles.across(outer),
                twiddles.across(2 * outer),
                twiddles.across(2 * outer + 1),
            ];
            let (low, high) = block.split_at_mut(2 * quarter);
            let ((a, b), (c, d)) = (low.split_at_mut(quarter), high.split_at_mut(quarter));
            for i in 0..quarter {
                let x = [a[i], b[i], c[i], d[i]].map(Lanes::new);
                [a[i], b[i], c[i], d[i]] =
                    D::four::<W, A>(&modulus, x, A::hold(&w)).map(Lanes::words);
            }
        }
    }

    #[inline(always)]
    fn innermost_layers<D: Direction>(&self, vectors: &mut [[W; 4]]) {
        let (modulus, squares) = (self.modulus, vectors.len() / 4);
        for (at, square) in vectors.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let w = self.twiddles.within(D::place(at, squares));
            let x = Lanes::transpose(from_fn(|row| Lanes::new(square[D::place(row, 4)])));
            let x = Lanes::transpose(D::four::<W, A>(&modulus, x, &w));
            *square = from_fn(|row| x[D::place(row, 4)].words());
        }
    }

    /// Reversing an index swaps its two top bits with its two bottom ones, so sixteen words of each
    /// half move together as a transposed square, and trade places with another.
    fn last_layer_reversed(&self, vectors: &mut [[W; 4]]) {
        let (squares, w) = (vectors.len() / 8, self.twiddles.across(1));
        let mut partner = 0;
        for square in 0..squares {
            if square <= partner {
                let both = [
                    self.last_layer_of(vectors, square, &w),
                    self.last_layer_of(vectors, partner, &w),
                ];
                for (to, rows) in [partner, square].into_iter().zip(&both) {
                    for (&row, vector) in SQUARE_ROWS.iter().zip(rows.as_flattened()) {
                        vectors[row * squares + to] = vector.words();
                    }
                }
            }
            // Adds one from the top bit down.
            partner ^= squares - (squares >> 1 >> square.trailing_ones());
        }
    }

    #[inline(never)]
    fn last_layer_of(
        &self,
        vectors: &[[W; 4]],
        square: usize,
        w: &Factor<W::Lanes>,
    ) -> [[W::Lanes; 4]; 2] {
        let row = |at: usize| Lanes::new(vectors[SQUARE_ROWS[at] * (vectors.len() / 8) + square]);
        let [mut low, mut high] = [[w.value; 4]; 2];
        for at in 0..4 {
            [low[at], high[at]] = A::inverse(&self.modulus, row(at), row(4 + at), *w);
        }
        [Lanes::transpose(low), Lanes::transpose(high)]
    }
}

/// The eighths of a polynomial that hold a square's rows: four of each half, in reversed order.
const SQUARE_ROWS: [usize; 8] = [0, 2, 1, 3, 4, 6, 5, 7];

trait Direction {
    /// The place, among a layer's `count` twiddles, of the one for block `at`.
    fn place(at: usize, count: usize) -> usize;
    fn two<W: Word, A: Arithmetic<W>>(
        m: &Modulus<W>,
        x: [W::Lanes; 2],
        w: Factor<W::Lanes>,
    ) -> [W::Lanes; 2];
    /// Two layers on four vectors.
    fn four<W: Word, A: Arithmetic<W>>(
        m: &Modulus<W>,
        x: [W::Lanes; 4],
        w: &Trio<W>,
    ) -> [W::Lanes; 4];
}

struct Forward;

impl Direction for Forward {
    #[inline(always)]
    fn place(at: usize, _: usize) -> usize {
        at
    }

    #[inline(always)]
    fn two<W: Word, A: Arithmetic<W>>(
        m: &Modulus<W>,
        [x, y]: [W::Lanes; 2],
        w: Factor<W::Lanes>,
    ) -> [W::Lanes; 2] {
        A::forward(m, x, y, w)
    }

    #[inline(always)]
    fn four<W: Word, A: Arithmetic<W>>(
        m: &Modulus<W>,
        [a, b, c, d]: [W::Lanes; 4],
        w: &Trio<W>,
    ) -> [W::Lanes; 4] {
        let ([a, c], [b, d]) = (A::forward(m, a, c, w[0]), A::forward(m, b, d, w[0]));
        let ([a, b], [c, d]) = (A::forward(m, a, b, w[1]), A::forward(m, c, d, w[2]));
        [a, b, c, d]
    }
}

struct Inverse;

impl Direction for Inverse {
    #[inline(always)]
    fn place(at: usize, count: usize) -> usize {
        count - 1 - at
    }

    #[inline(always)]
    fn two<W: Word, A: Arithmetic<W>>(
        m: &Modulus<W>,
        [x, y]: [W::Lanes; 2],
        w: Factor<W::Lanes>,
    ) -> [W::Lanes; 2] {
        A::inverse(m, x, y, w)
    }

    #[inline(always)]
    fn four<W: Word, A: Arithmetic<W>>(
        m: &Modulus<W>,
        [a, b, c, d]: [W::Lanes; 4],
        w: &Trio<W>,
    ) -> [W::Lanes; 4] {
        let ([a, b], [c, d]) = (A::inverse(m, a, b, w[2]), A::inverse(m, c, d, w[1]));
        let ([a, c], [b, d]) = (A::inverse(m, a, c, w[0]), A::inverse(m, b, d, w[0]));
        [a, b, c, d]
    }
}
