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
use crate::ring::{Convolver, Evaluations, Form, Modulus, Ntt, Order, Word};
use crate::wire::Packed;

/// Expands seeds into the `c1` that they name.
pub struct Expander<W: Word> {
    preset: &'static Preset,
    modulus: Modulus<W>,
    /// A product with 1 is the quickest inverse transform.
    one: Convolver<W>,
}

impl<W: Word> Expander<W> {
    /// Builds the tables for a preset's wire prime.
    pub fn new(preset: &'static Preset) -> Self {
        let (modulus, mut ones) =
            (Modulus::new(preset.wire_prime), vec![W::truncate(1); preset.degree()]);
        let ntt = Ntt::new(modulus, preset.degree());
        let one = Convolver::new(ntt, Evaluations(&mut ones), Form::Evaluations, Order::Natural);
        Self { preset, modulus, one }
    }

    /// The coefficients of `c1`, as turns.
    pub fn c1(&self, seed: &Seed, counter: u64) -> Vec<W> {
        let mut words = vec![W::default(); self.preset.degree()];
        let c1 = sample::uniform(seeded_c1(self.preset, seed, counter), &self.modulus, &mut words);
        self.one.apply(c1.0);
        self.to_turns(&mut words);
        words
    }

    /// A polynomial of a public-key ciphertext, as turns.
    pub fn sent(&self, packed: &Packed) -> Result<Vec<W>> {
        let modulus = &self.modulus;
        let mut words = vec![W::default(); packed.count.next_multiple_of(8)];
        if packed.bits == modulus.bits() {
            ensure(packed.all_below(modulus.prime()), Error::Range("a residue"))?;
            packed.read(0, &mut words);
            self.to_turns(&mut words);
        } else {
            packed.read_turns(0, &mut words);
        }
        words.truncate(packed.count);
        Ok(words)
    }

    /// From residues below 2q.
    fn to_turns(&self, words: &mut [W]) {
        for words in words.as_chunks_mut().0 {
            *words =
                reread(&self.modulus).to_turn(W::Lanes::new(*words).fold(self.modulus.q)).words();
        }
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
