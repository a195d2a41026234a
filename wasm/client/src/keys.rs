use veilcast_core::deflation::Sealer;
use veilcast_core::random::Seed;
use veilcast_core::rlwe::{KeyGenerator, SecretKey};
use wasm_bindgen::prelude::*;

use crate::words::{Words, for_preset, on_either};
use crate::{NamedPreset, Result};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn get_random_values(bytes: &mut [u8]);
}

/// Seeds are drawn here, straight into Wasm memory, so that no caller can choose one. The
/// allocator wipes them.
pub(crate) fn fresh<const N: usize>() -> Box<[Seed; N]> {
    let mut seeds = Box::new([[0; 32]; N]);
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

type Sealers = Words<Sealer<u32>, Sealer<u64>>;

/// A secret key.
#[wasm_bindgen]
pub struct Key {
    pub(crate) key: SecretKey,
    sealer: Option<Sealers>,
    _wiper: StackWiper,
}

#[wasm_bindgen]
impl Key {
    #[wasm_bindgen(constructor)]
    pub fn new(preset: &NamedPreset) -> Self {
        Self { key: SecretKey::new(preset.0, &fresh::<1>()[0]), sealer: None, _wiper: StackWiper }
    }

    pub fn restore(preset: &NamedPreset, stored: &[u8]) -> Result<Self> {
        let _wiper = StackWiper;
        Ok(Self { key: SecretKey::restore(preset.0, stored)?, sealer: None, _wiper })
    }

    /// The whole secret, for [`Self::restore`].
    pub fn store(&self) -> Vec<u8> {
        self.key.store()
    }

    /// A secret for credentials, which opens no ciphertext.
    pub fn identity(&self) -> Vec<u8> {
        self.key.identity().into()
    }

    /// The 32 bytes that are the whole secret, for a backend that computes in this module's place.
    pub fn seed(&self) -> Vec<u8> {
        self.key.expose_seed().into()
    }

    /// The same message on every call.
    #[wasm_bindgen(js_name = publicKey)]
    pub fn public_key(&self) -> Vec<u8> {
        if self.key.preset().is_wide() {
            self.key.public_key::<u64>()
        } else {
            self.key.public_key::<u32>()
        }
    }

    pub fn seal(&mut self, samples: &[u8]) -> Result<Vec<u8>> {
        let entropy = fresh();
        Ok(on_either!(self.sealer(), sealer => sealer.seal(samples, &entropy))?)
    }

    pub fn open(&mut self, sealed: &[u8]) -> Result<Vec<u8>> {
        Ok(on_either!(self.sealer(), sealer => sealer.open(sealed))?)
    }

    fn sealer(&mut self) -> &mut Sealers {
        let key = &self.key;
        self.sealer.get_or_insert_with(|| for_preset!(key.preset(), Box::new(Sealer::new(key))))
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
