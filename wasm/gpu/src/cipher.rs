use js_sys::Promise;
use veilcast_core::Error;
use veilcast_core::preset::Preset;
use veilcast_kernels::{Decryptor, Encryptor, KeyGenerator, Position, PublicEncryptor};
use wasm_bindgen::prelude::*;

use crate::work::{Plains, Replies};
use crate::{Result, StackWiper, messages};

/// The GPU's side of a `Cipher`, which keeps the series.
#[wasm_bindgen]
pub struct GpuCipher {
    preset: &'static Preset,
    encryptor: Encryptor,
    decryptor: Decryptor,
    _wiper: StackWiper,
}

#[wasm_bindgen]
impl GpuCipher {
    pub(crate) fn new(preset: &'static Preset, encryptor: Encryptor, decryptor: Decryptor) -> Self {
        Self { preset, encryptor, decryptor, _wiper: StackWiper }
    }

    /// Encrypts from a `Cipher.position()`. That cipher must skip these before any is sent.
    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array[]>")]
    pub fn encrypt(&mut self, position: &[u8], plains: Plains, bits: u32) -> Result<Promise> {
        Ok(messages(self.encryptor.encrypt(parse(position)?, &plains.borrowed(), bits)?))
    }

    /// Gives each reply's bytes, or its turns as bytes.
    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array[]>")]
    pub fn decrypt(&mut self, replies: Replies) -> Result<Promise> {
        Ok(messages(self.decryptor.decrypt(&replies.checked(self.preset)?)?))
    }
}

/// The GPU's side of a `PublicCipher`.
#[wasm_bindgen]
pub struct GpuPublicCipher(PublicEncryptor, StackWiper);

#[wasm_bindgen]
impl GpuPublicCipher {
    pub(crate) fn new(encryptor: PublicEncryptor) -> Self {
        Self(encryptor, StackWiper)
    }

    /// As `GpuCipher.encrypt`.
    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array[]>")]
    pub fn encrypt(
        &mut self,
        position: &[u8],
        plains: Plains,
        c0_bits: u32,
        c1_bits: u32,
    ) -> Result<Promise> {
        Ok(messages(self.0.encrypt(parse(position)?, &plains.borrowed(), [c0_bits, c1_bits])?))
    }
}

/// Makes a key's evaluation keys, many pieces at a time.
#[wasm_bindgen]
pub struct GpuKeyPieces(KeyGenerator, StackWiper);

#[wasm_bindgen]
impl GpuKeyPieces {
    pub(crate) fn new(generator: KeyGenerator) -> Self {
        Self(generator, StackWiper)
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array[]>")]
    pub fn pieces(&mut self, first: usize, end: usize) -> Result<Promise> {
        Ok(messages(self.0.pieces(first..end)?))
    }
}

/// Two seeds, then a counter.
fn parse(position: &[u8]) -> Result<Position<'_>> {
    let (seeds, counter) = position.as_chunks();
    match (seeds.as_array(), counter.as_array()) {
        (Some(seeds), Some(&counter)) => {
            Ok(Position { seeds, counter: u64::from_le_bytes(counter) })
        }
        _ => Err(Error::Range("the position's length").into()),
    }
}
