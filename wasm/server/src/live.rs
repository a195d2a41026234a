use veilcast_core::deflation::server;
use wasm_bindgen::prelude::*;

use crate::{Result, Ring};

/// A weighted sum of shifted ciphertexts.
#[wasm_bindgen]
pub struct LiveSum(server::LiveSum);

#[wasm_bindgen]
impl LiveSum {
    #[wasm_bindgen(constructor)]
    pub fn new(ring: &Ring) -> Self {
        Self(server::LiveSum::new(ring.preset))
    }

    /// Adds a filter of one ciphertext, given as `c0` and then `c1`.
    pub fn add(&mut self, ciphertext: &[u32], offsets: &[u32], weights: &[i32]) -> Result<()> {
        for (&offset, &weight) in offsets.iter().zip(weights) {
            self.0.add(ciphertext, offset as usize, weight)?;
        }
        Ok(())
    }

    /// Gives the reply, and frees the sum.
    pub fn reply(self, counter: u64, count: usize, c0_bits: u32, c1_bits: u32) -> Result<Vec<u8>> {
        Ok(self.0.reply(counter, count, [c0_bits, c1_bits])?)
    }
}
