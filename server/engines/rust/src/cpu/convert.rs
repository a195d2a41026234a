//! Base conversion, a block of coefficients at a time so that the sources stay in the L1 cache.

use std::slice::from_ref;

use rayon::prelude::*;

use super::limb::Limb;
use super::products::{NARROW_BITS, Path, Products};
use crate::circuit::Conversion;
use crate::ring::{FRACTION_BITS, Prime};

const BLOCK: usize = 256;
/// The parts that threads can share.
const STRIPES: usize = 8;
/// A narrow target takes a wide source in two parts, of which the low one has this many bits.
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
        let any_narrow = conversion.targets.iter().any(|to| path.is_narrow(&prime_of(to.out)));
        let mut rows = conversion.sources.len() + 1;
        let sources: Vec<_> = (conversion.sources.iter())
            .map(|source| {
                let prime = prime_of(source.limb);
                let parts = (any_narrow && prime.bits > NARROW_BITS).then_some(rows);
                rows += 2 * usize::from(parts.is_some());
                Source { prime, scale: source.scale, parts }
            })
            .collect();
        let targets = (conversion.targets.iter())
            .map(|target| {
                let (prime, mut weights) = (prime_of(target.out), Vec::new());
                for (row, &weight) in target.weights.iter().enumerate() {
                    match sources.get(row).and_then(|source| source.parts) {
                        Some(low) if path.is_narrow(&prime) => weights.extend([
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
        let mut products = Products::default();
        for ((source, limb), row) in self.sources.iter().zip(limbs).zip(&mut *scaled) {
            products.clear();
            products.push(limb, from_ref(&source.scale));
            self.path.sum(&source.prime, &products, start, &mut row.0);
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
        let mut products = Products::default();
        for (Target { prime, weights }, out) in self.targets.iter().zip(outs) {
            products.clear();
            weights.iter().for_each(|(row, weight)| products.push(&rows[*row].0, from_ref(weight)));
            self.path.sum(prime, &products, 0, out);
        }
    }
}
