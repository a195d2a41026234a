//! Boosted-Deflation: samples go straight into coefficients, under one prime.
//!
//! Values cross between moduli as *turns*: fractions of a word's whole range. Rounding a residue
//! to b bits is then a shift, and sums wrap as they should at any width.

mod arcsine;
mod draft;
mod lean;
mod mask;
mod series;

pub use arcsine::arcsine_table;
pub use lean::LeanEncryptor;
pub use mask::Plain;
pub use series::Series;

#[cfg(feature = "alloc")]
mod aid;
#[cfg(feature = "alloc")]
mod decrypt;
#[cfg(feature = "alloc")]
mod encrypt;
#[cfg(feature = "alloc")]
mod pad;
#[cfg(feature = "alloc")]
mod public;
#[cfg(feature = "alloc")]
mod sealed;
#[cfg(feature = "alloc")]
pub mod server;

#[cfg(feature = "alloc")]
pub use {
    aid::Aid,
    decrypt::{Decoding, Decryptor},
    encrypt::Encryptor,
    public::PublicEncryptor,
    sealed::Sealer,
};

use crate::preset::Preset;
use crate::random::{Purpose, Seed, Stream};
use crate::ring::lanes::{Lanes, reread};
use crate::ring::{Modulus, Order, Word};

/// How a server computes, which decides where samples lie and which secret opens a reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// It bootstraps. Samples lie in sample order, and replies are under the main secret.
    Boot,
    /// It only adds. Samples lie in coefficient order, and replies stay under the sparse secret.
    Live,
}

impl Lane {
    /// Where samples lie. CoeffToSlot makes each half of a polynomial a plane of N/2 slots, in
    /// bit-reversed order.
    fn order(self) -> Order {
        match self {
            Self::Boot => Order::HalvesReversed,
            Self::Live => Order::Natural,
        }
    }
}

/// The stream of the `c1` that a seed and a counter name.
fn seeded_c1<'a>(preset: &Preset, seed: &'a Seed, counter: u64) -> Stream<'a> {
    Stream::new(seed, Purpose::FrameMask, preset, counter)
}

/// Takes each x < q to the top `bits` of x/q, rounded to nearest.
#[inline(never)]
fn compress<W: Word>(modulus: &Modulus<W>, words: &mut [W], bits: u32) {
    let dropped = W::BITS - bits;
    let half = W::Lanes::splat(W::truncate(1 << (dropped - 1)));
    for words in words.as_chunks_mut().0 {
        *words = ((reread(modulus).to_turn(Lanes::new(*words)) + half) >> dropped).words();
    }
}
