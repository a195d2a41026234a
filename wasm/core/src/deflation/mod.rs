//! Boosted-Deflation: samples go straight into coefficients, under one prime.
//!
//! Values cross between moduli as *turns*: fractions of a word's whole range. Rounding a residue
//! to b bits is then a shift, and sums wrap as they should at any width.

mod aid;
mod arcsine;
mod decrypt;
mod encrypt;
mod mask;
mod order;
mod pad;
mod public;
mod sealed;
mod series;
pub mod server;

pub use aid::Aid;
pub use arcsine::arcsine_table;
pub use decrypt::{Decoding, Decryptor};
pub use encrypt::Encryptor;
pub use public::PublicEncryptor;
pub use sealed::Sealer;
pub use series::Series;

use crate::preset::Preset;
use crate::random::{Purpose, Seed, Stream, sample};
use crate::ring::lanes::Lanes;
use crate::ring::{Evaluations, Modulus, Word};

/// How a server computes, which decides where samples lie and which secret opens a reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// It bootstraps. Samples lie in sample order, and replies are under the main secret.
    Boot,
    /// It only adds. Samples lie in coefficient order, and replies stay under the sparse secret.
    Live,
}

/// The `c1` that a seed and a counter name.
fn seeded_c1<'a, W: Word>(
    preset: &Preset,
    modulus: &Modulus<W>,
    seed: &Seed,
    counter: u64,
    words: &'a mut [W],
) -> Evaluations<'a, W> {
    sample::uniform(Stream::new(seed, Purpose::FrameMask, preset, counter), modulus, words)
}

/// The top `bits` of x/q, rounded to nearest, for x < q.
#[inline(always)]
fn compress<W: Word>(modulus: &Modulus<W>, x: W::Lanes, bits: u32) -> W::Lanes {
    let dropped = W::BITS - bits;
    (modulus.to_turn(x) + Lanes::splat(W::truncate(1 << (dropped - 1)))) >> dropped
}
