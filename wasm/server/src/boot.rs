use veilcast_core::deflation::server::{self, ToSparse};
use veilcast_core::preset::Preset;
use veilcast_core::wire::KeyPiece;
use wasm_bindgen::prelude::*;

use crate::{Result, Ring, fractions};

/// The way between the wire and an engine's limbs.
#[wasm_bindgen]
pub struct Bridge {
    preset: &'static Preset,
    inner: server::Bridge,
    to_sparse: ToSparse,
}

#[wasm_bindgen]
impl Bridge {
    #[wasm_bindgen(constructor)]
    pub fn new(ring: &Ring) -> Self {
        let inner = server::Bridge::new(ring.preset);
        Self { preset: ring.preset, to_sparse: ToSparse::new(&inner), inner }
    }

    pub fn limbs(&self, polynomials: &[i64], limbs: usize) -> Result<Vec<u64>> {
        Ok(self.inner.limbs(polynomials, limbs)?)
    }

    pub fn coefficients(&self, mut ciphertext: Vec<u64>) -> Result<Vec<u64>> {
        self.inner.coefficients(&mut ciphertext)?;
        Ok(ciphertext)
    }

    /// Switches a one-limb ciphertext with the last two pieces of a key set. Gives `c0` and then
    /// `c1`, as centred fractions of 2^bits.
    #[wasm_bindgen(js_name = toSparse)]
    pub fn to_sparse(
        &self,
        mut ciphertext: Vec<u64>,
        first: &[u8],
        second: &[u8],
        bits: u32,
    ) -> Result<Vec<i64>> {
        let key = [KeyPiece::parse(self.preset, first)?, KeyPiece::parse(self.preset, second)?];
        Ok(fractions(&self.to_sparse.apply(&self.inner, &key, &mut ciphertext)?, bits))
    }

    pub fn reply(
        &self,
        mut ciphertext: Vec<u64>,
        counter: u64,
        count: usize,
        c0_bits: u32,
        c1_bits: u32,
    ) -> Result<Vec<u8>> {
        Ok(self.inner.reply(&mut ciphertext, counter, count, [c0_bits, c1_bits])?)
    }
}
