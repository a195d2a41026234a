//! Base conversion, a block of coefficients at a time so that the sources stay in the L1 cache.

use rayon::prelude::*;

use super::limb::Limb;
use super::products::{Path, Product, VECTOR_BITS};
use crate::circuit::Conversion;
use crate::ring::{FRACTION_BITS, Prime};

const BLOCK: usize = 256;
/// The parts that threads can share.
const STRIPES: usize = 8;
/// Vector code takes a wide source in two parts, of which the low one has this many bits.
const LOW_BITS: u32 = 30;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([u64; BLOCK]);

struct Source {
    prime: Prime,
    scale: u64,
    /// The first of the two rows for its parts, if any target needs them.
    parts: Option<usize>,
}

struct Target {
    prime: Prime,
    /// Rows and their weights. The sources' rows come first, then the carry's, then the parts'.
    weights: Vec<(usize, u64)>,
}

pub struct Converter {
    path: Path,
    sources: Vec<Source>,
    targets: Vec<Target>,
    rows: usize,
}

impl Converter {
    pub fn new(path: Path, conversion: &Conversion, prime_of: impl Fn(usize) -> Prime) -> Self {
        let any_vector = conversion.targets.iter().any(|to| path.is_vector(&prime_of(to.out)));
        let mut rows = conversion.sources.len() + 1;
        let sources: Vec<_> = (conversion.sources.iter())
            .map(|source| {
                let prime = prime_of(source.limb);
                let parts = (any_vector && prime.bits > VECTOR_BITS).then_some(rows);
                rows += 2 * usize::from(parts.is_some());
                Source { prime, scale: source.scale, parts }
            })
            .collect();
        let targets = (conversion.targets.iter())
            .map(|target| {
                let (prime, mut weights) = (prime_of(target.out), Vec::new());
                for (row, &weight) in target.weights.iter().enumerate() {
                    match sources.get(row).and_then(|source| source.parts) {
                        Some(low) if path.is_vector(&prime) => weights.extend([
                            (low, weight),
                            (low + 1, prime.product(weight, 1 << LOW_BITS)),
                        ]),
                        _ => weights.push((row, weight)),
                    }
                }
                Target { prime, weights }
            })
            .collect();
        Self { path, sources, targets, rows }
    }

    pub fn apply(&self, sources: &[&[u64]]) -> Vec<Limb> {
        let degree = sources[0].len();
        let mut targets: Vec<_> = self.targets.iter().map(|_| Limb::stale(degree)).collect();
        let mut stripes: [Vec<&mut [u64]>; STRIPES] = Default::default();
        for target in &mut targets {
            let parts = target.chunks_mut(degree / STRIPES);
            stripes.iter_mut().zip(parts).for_each(|(stripe, part)| stripe.push(part));
        }
        stripes.into_par_iter().enumerate().for_each(|(stripe, mut targets)| {
            let mut rows = vec![Row([0; BLOCK]); self.rows];
            for at in (0..degree / STRIPES).step_by(BLOCK) {
                self.scale(sources, stripe * degree / STRIPES + at, &mut rows);
                self.weigh(&rows, targets.iter_mut().map(|target| &mut target[at..at + BLOCK]));
            }
        });
        targets
    }

    fn scale(&self, limbs: &[&[u64]], start: usize, rows: &mut [Row]) {
        let (scaled, rest) = rows.split_at_mut(self.sources.len());
        for ((source, limb), row) in self.sources.iter().zip(limbs).zip(&mut *scaled) {
            self.path.sum(&source.prime, &[times(limb, &source.scale)], start, &mut row.0);
        }
        self.path.vectorize(
            #[inline(always)]
            || {
                let mut fractions = [1 << (FRACTION_BITS - 1); BLOCK];
                for (Source { prime, parts, .. }, Row(row)) in self.sources.iter().zip(&*scaled) {
                    fractions.iter_mut().zip(row).for_each(|(sum, &y)| *sum += prime.fraction(y));
                    let Some(first) = parts else { continue };
                    let [low, high, ..] = &mut rest[first - scaled.len()..] else { continue };
                    for ((low, high), y) in low.0.iter_mut().zip(&mut high.0).zip(row) {
                        (*low, *high) = (y & ((1 << LOW_BITS) - 1), y >> LOW_BITS);
                    }
                }
                rest[0].0.iter_mut().zip(&fractions).for_each(|(v, sum)| *v = sum >> FRACTION_BITS);
            },
        );
    }

    fn weigh<'a>(&self, rows: &[Row], outs: impl Iterator<Item = &'a mut [u64]>) {
        let mut products = Vec::with_capacity(rows.len());
        for (Target { prime, weights }, out) in self.targets.iter().zip(outs) {
            products.clear();
            products.extend(weights.iter().map(|(row, weight)| times(&rows[*row].0, weight)));
            self.path.sum(prime, &products, 0, out);
        }
    }
}

fn times<'a>(limb: &'a [u64], scalar: &'a u64) -> Product<'a> {
    Product { limb, factor: std::slice::from_ref(scalar), run_bits: limb.len().ilog2() }
}
