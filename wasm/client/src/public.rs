use veilcast_core::deflation::{PublicEncryptor, Series};
use veilcast_core::preset::Preset;
use veilcast_core::wire::PublicKey;
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::cipher::{lane, position, whole_table};
use crate::keys::{StackWiper, fresh};
use crate::words::{Words, for_preset, on_either};

/// Encrypts for one lane with a public key alone. On `deep` the widths are ignored.
#[wasm_bindgen]
pub struct PublicCipher {
    preset: &'static Preset,
    words: Words<PublicEncryptor<u32>, PublicEncryptor<u64>>,
    _wiper: StackWiper,
}

#[wasm_bindgen]
impl PublicCipher {
    #[wasm_bindgen(constructor)]
    pub fn new(public_key: &[u8], live: bool) -> Result<Self> {
        let (key, seed) = (PublicKey::parse(public_key)?, fresh::<1>());
        let words =
            for_preset!(key.preset, Box::new(PublicEncryptor::new(&key, lane(live), &seed[0])));
        Ok(Self { preset: key.preset, words, _wiper: StackWiper })
    }

    pub fn encrypt(
        &mut self,
        samples: &[u8],
        table: &[u32],
        c0_bits: u32,
        c1_bits: u32,
    ) -> Result<Vec<u8>> {
        let (table, bits) = (whole_table(table)?, [c0_bits, c1_bits]);
        Ok(on_either!(&mut self.words, inner => inner.encrypt(samples, table, bits))?)
    }

    #[wasm_bindgen(js_name = encryptTurns)]
    pub fn encrypt_turns(&mut self, turns: &[u32], c0_bits: u32, c1_bits: u32) -> Result<Vec<u8>> {
        Ok(on_either!(&mut self.words, inner => inner.encrypt_turns(turns, [c0_bits, c1_bits]))?)
    }

    /// Encrypts samples of any length for `Key.open`, under a seed drawn now.
    pub fn seal(&mut self, samples: &[u8]) -> Result<Vec<u8>> {
        let seed = fresh::<1>();
        Ok(on_either!(&mut self.words, inner => inner.seal(samples, &seed[0]))?)
    }

    /// Wipes all that could open the ciphertexts so far, in case this device is stolen.
    pub fn forget(&mut self) {
        let (seed, _wiper) = (fresh::<1>(), StackWiper);
        on_either!(&mut self.words, inner => inner.forget(&seed[0]));
    }

    /// As `Cipher.position`. The public seed is that of the key's `a`.
    pub fn position(&mut self) -> Vec<u8> {
        position(self.series())
    }

    /// Spends the next `count` counters.
    pub fn skip(&mut self, count: u32) -> Result<()> {
        Ok(self.series().skip(count.into())?)
    }

    /// As `Cipher.header`.
    pub fn header(&mut self, count: usize, c0_bits: u32, c1_bits: u32) -> Result<Vec<u8>> {
        let (preset, mut header) = (self.preset, Vec::new());
        self.series().begin_public(preset, count, [c0_bits, c1_bits], &mut header)?;
        Ok(header)
    }

    fn series(&mut self) -> &mut Series {
        on_either!(&mut self.words, inner => inner.series())
    }
}
