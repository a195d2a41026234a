//! The live lane. Multiplying a ciphertext by X^−k brings sample j + k to place j, so a filter is
//! a sum of shifted copies. On turns that is plain wrapping arithmetic.

use alloc::vec;
use alloc::vec::Vec;

use crate::error::{Error, Result, ensure};
use crate::preset::Preset;
use crate::wire::{Packed, Reply};

/// A weighted sum of shifted ciphertexts.
pub struct LiveSum {
    preset: &'static Preset,
    /// `c0` and then `c1`.
    turns: Vec<u32>,
}

impl LiveSum {
    /// The empty sum.
    pub fn new(preset: &'static Preset) -> Self {
        Self { preset, turns: vec![0; 2 * preset.degree()] }
    }

    /// Adds `weight` times a ciphertext (`c0` and then `c1`), read `offset` samples on.
    pub fn add(&mut self, ciphertext: &[u32], offset: usize, weight: i32) -> Result<()> {
        let degree = self.preset.degree();
        ensure(ciphertext.len() == 2 * degree && offset < degree, Error::Range("the filter"))?;
        for (sum, part) in self.turns.chunks_mut(degree).zip(ciphertext.chunks(degree)) {
            let ((straight, wrapped), (head, tail)) =
                (sum.split_at_mut(degree - offset), part.split_at(offset));
            add_multiple(straight, tail, weight);
            // X^N = −1.
            add_multiple(wrapped, head, weight.wrapping_neg());
        }
        Ok(())
    }

    /// The reply that carries the first `count` samples.
    pub fn reply(mut self, counter: u64, count: usize, bits: [u32; 2]) -> Result<Vec<u8>> {
        let mut message = Vec::new();
        Reply::begin(&mut message, self.preset, counter, count, bits)?;
        let (c0, c1) = self.turns.split_at_mut(self.preset.degree());
        for (turns, bits) in [(c1, bits[1]), (&mut c0[..count], bits[0])] {
            let half = 1 << (31 - bits);
            turns.iter_mut().for_each(|turn| *turn = turn.wrapping_add(half) >> (32 - bits));
            Packed::append(&mut message, bits, turns);
        }
        Ok(message)
    }
}

fn add_multiple(sum: &mut [u32], terms: &[u32], weight: i32) {
    for (sum, term) in sum.iter_mut().zip(terms) {
        *sum = sum.wrapping_add(term.wrapping_mul(weight as u32));
    }
}
