//! What a server does with ciphertexts outside its engine. Nothing here holds a secret.

mod bridge;
mod live;
mod to_sparse;

use alloc::vec;
use alloc::vec::Vec;

pub use bridge::Bridge;
pub use live::LiveSum;
pub use to_sparse::ToSparse;

use super::seeded_c1;
use crate::error::{Error, Result, ensure};
use crate::preset::Preset;
use crate::random::{Seed, sample};
use crate::ring::lanes::{Lanes, reread};
use crate::ring::{Evaluations, Modulus, Ntt, Order, Word};
use crate::wire::Packed;

/// Expands seeds into the `c1` that they name.
pub struct Expander<W: Word> {
    preset: &'static Preset,
    ntt: Ntt<W>,
}

impl<W: Word> Expander<W> {
    /// Builds the tables for a preset's wire prime.
    pub fn new(preset: &'static Preset) -> Self {
        Self { preset, ntt: Ntt::new(Modulus::new(preset.wire_prime), preset.degree()) }
    }

    /// The coefficients of `c1`, as turns.
    pub fn c1(&self, seed: &Seed, counter: u64) -> Vec<W> {
        let mut words = vec![W::default(); self.preset.degree()];
        let c1 =
            sample::uniform(seeded_c1(self.preset, seed, counter), &self.ntt.modulus(), &mut words);
        to_turns(&self.ntt, c1, 1);
        words
    }

    /// A polynomial of a public-key ciphertext, as turns.
    pub fn sent(&self, packed: &Packed) -> Result<Vec<W>> {
        let modulus = self.ntt.modulus();
        let mut words = vec![W::default(); packed.count.next_multiple_of(8)];
        if packed.bits == modulus.bits() {
            ensure(packed.all_below(modulus.prime()), Error::Range("a residue"))?;
            packed.read(0, &mut words);
            for words in words.as_chunks_mut().0 {
                *words = modulus.to_turn(Lanes::new(*words)).words();
            }
        } else {
            packed.read_turns(0, &mut words);
        }
        words.truncate(packed.count);
        Ok(words)
    }
}

/// Leaves the coefficients times `factor`, each as `finish` makes it from its residue.
#[inline(always)]
fn coefficients<'a, W: Word>(
    ntt: &Ntt<W>,
    order: Order,
    evaluations: Evaluations<'a, W>,
    factor: u64,
    finish: impl Fn(W::Lanes) -> W::Lanes,
) -> &'a mut [W] {
    let (modulus, words) = (ntt.modulus(), ntt.inverse_in(order, evaluations));
    // N divides q − 1, so this is 1/N.
    let over_n = modulus.prime() - modulus.prime() / words.len() as u64;
    let scale = modulus.constant(modulus.product(factor, over_n));
    for words in words.as_chunks_mut().0 {
        *words = finish(modulus.mul(Lanes::new(*words), *reread(&scale)).fold(modulus.q)).words();
    }
    words
}

/// [`coefficients`], as turns.
fn to_turns<W: Word>(ntt: &Ntt<W>, evaluations: Evaluations<W>, factor: u64) {
    let modulus = ntt.modulus();
    coefficients(ntt, Order::Natural, evaluations, factor, |x| reread(&modulus).to_turn(x));
}
