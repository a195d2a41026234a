use veilcast_core::Error;
use veilcast_core::deflation;
use veilcast_core::preset::Preset;
use veilcast_core::ring::{Modulus, smallest_root};
use veilcast_core::rlwe::{EvaluationKey, KeyPlace, expand_key_piece};
use veilcast_core::wire::{Ciphertext, KeyPiece};
use wasm_bindgen::prelude::*;

use crate::{NamedPreset, Narrow, Result, exactly};

/// What a server needs to know of a preset.
#[wasm_bindgen(js_class = Preset)]
impl NamedPreset {
    #[wasm_bindgen(getter, js_name = wirePrime)]
    pub fn wire_prime(&self) -> u64 {
        self.0.wire_prime
    }

    #[wasm_bindgen(getter)]
    pub fn chain(&self) -> Vec<u64> {
        self.0.chain.into()
    }

    #[wasm_bindgen(getter)]
    pub fn special(&self) -> Vec<u64> {
        self.0.special.into()
    }

    /// The 2N-th root of unity that the transforms use for a prime.
    pub fn root(&self, prime: u64) -> u64 {
        smallest_root(&Modulus::<u64>::new(prime), self.0.degree())
    }

    #[wasm_bindgen(getter)]
    pub fn digits(&self) -> usize {
        self.0.digits
    }

    #[wasm_bindgen(getter, js_name = mainWeight)]
    pub fn main_weight(&self) -> u32 {
        self.0.main_weight
    }

    #[wasm_bindgen(getter, js_name = sparseWeight)]
    pub fn sparse_weight(&self) -> u32 {
        self.0.sparse_weight
    }

    #[wasm_bindgen(getter)]
    pub fn rotations(&self) -> Vec<u32> {
        self.0.rotations.into()
    }

    /// Each evaluation key's Galois element, or 1 for a key that permutes nothing.
    #[wasm_bindgen(getter, js_name = galoisElements)]
    pub fn galois_elements(&self) -> Vec<u32> {
        let element =
            |key| if let EvaluationKey::Galois(element) = key { element as u32 } else { 1 };
        EvaluationKey::all(self.0).map(element).collect()
    }

    /// A piece's key, digit and limb.
    #[wasm_bindgen(js_name = keyPlace)]
    pub fn key_place(&self, index: usize) -> Result<Vec<usize>> {
        let KeyPlace { key, digit, limb, .. } = KeyPlace::of(self.0, index)?;
        Ok(vec![key, digit, limb])
    }
}

/// The server's way between the wire and an engine's limbs.
#[wasm_bindgen]
pub struct Bridge {
    preset: &'static Preset,
    inner: deflation::Bridge<Narrow>,
}

#[wasm_bindgen]
impl Bridge {
    #[wasm_bindgen(constructor)]
    pub fn new(preset: &NamedPreset) -> Self {
        Self { preset: preset.0, inner: deflation::Bridge::new(preset.0) }
    }

    /// Checks that the message is the piece with this index, and gives its `a`, then its `b`.
    #[wasm_bindgen(js_name = keyPiece)]
    pub fn key_piece(&self, message: &[u8], index: usize) -> Result<Vec<u64>> {
        let piece = KeyPiece::parse(self.preset, message)?;
        if piece.index != index {
            return Err(Error::Unexpected("the key piece").into());
        }
        let mut words = vec![0; 2 * self.preset.degree()];
        expand_key_piece(self.preset, &piece, &mut words)?;
        Ok(words)
    }

    /// Checks that the message is the ciphertext described, and gives its `c0` in sample order.
    pub fn c0(
        &self,
        message: &[u8],
        seed: &[u8],
        counter: u64,
        count: usize,
        bits: u32,
    ) -> Result<Vec<u32>> {
        let found = Ciphertext::parse(self.preset, message)?;
        if (&found.seed[..], found.counter) != (seed, counter) {
            return Err(Error::Unexpected("the ciphertext").into());
        }
        if (found.c0.count, found.c0.bits) != (count, bits) {
            return Err(Error::Unexpected("the ciphertext's length").into());
        }
        let mut c0 = vec![0; count.next_multiple_of(8)];
        found.c0.read(0, &mut c0);
        c0.truncate(count);
        Ok(c0)
    }

    pub fn c1(&self, seed: &[u8], counter: u64) -> Result<Vec<i64>> {
        Ok(self.inner.c1(exactly(seed, "the seed's length")?, counter))
    }

    pub fn limbs(&self, polynomial: &[i64], limbs: usize) -> Result<Vec<u64>> {
        Ok(self.inner.limbs(polynomial, limbs)?)
    }

    pub fn polynomial(&self, mut limb: Vec<u64>) -> Result<Vec<i64>> {
        Ok(self.inner.polynomial(&mut limb)?)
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
