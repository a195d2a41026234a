use veilcast_core::deflation::Sealer;
use veilcast_core::random::Seed;
use veilcast_core::rlwe::{KeyGenerator, SecretKey};
use wasm_bindgen::prelude::*;
use zeroize::Zeroizing;

use crate::{NamedPreset, Result};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn get_random_values(bytes: &mut [u8]);
}

/// Seeds are drawn here, straight into Wasm memory, so that no caller can choose or see one.
pub(crate) fn fresh<const N: usize>() -> Zeroizing<[Seed; N]> {
    let mut seeds = Zeroizing::new([[0; 32]; N]);
    get_random_values(seeds.as_flattened_mut());
    seeds
}

/// Dropping this clears the stack, where earlier calls left copies of their secrets.
pub(crate) struct StackWiper;

impl Drop for StackWiper {
    fn drop(&mut self) {
        zeroize::zeroize_stack::<{ 64 << 10 }>();
    }
}

/// A secret key. Nothing reads it back out.
#[wasm_bindgen]
pub struct Key {
    pub(crate) key: SecretKey,
    sealer: Option<Sealer<u32>>,
    _wiper: StackWiper,
}

#[wasm_bindgen]
impl Key {
    #[wasm_bindgen(constructor)]
    pub fn new(preset: &NamedPreset) -> Self {
        Self { key: SecretKey::new(preset.0, &fresh::<1>()[0]), sealer: None, _wiper: StackWiper }
    }

    /// For a preset with a narrow wire prime, as is `open`.
    pub fn seal(&mut self, samples: &[u8]) -> Result<Vec<u8>> {
        Ok(self.sealer().seal(samples, &fresh())?)
    }

    pub fn open(&mut self, sealed: &[u8]) -> Result<Vec<u8>> {
        Ok(self.sealer().open(sealed)?)
    }

    fn sealer(&mut self) -> &mut Sealer<u32> {
        self.sealer.get_or_insert_with(|| Sealer::new(&self.key))
    }
}

/// Makes a key's evaluation keys, a piece at a time.
#[wasm_bindgen]
pub struct KeyPieces(KeyGenerator, StackWiper);

#[wasm_bindgen]
impl KeyPieces {
    #[wasm_bindgen(constructor)]
    pub fn new(key: &Key) -> Self {
        Self(KeyGenerator::new(&key.key), StackWiper)
    }

    pub fn piece(&mut self, index: usize) -> Result<Vec<u8>> {
        Ok(self.0.piece(index)?)
    }
}
