use veilcast_core::Error;
use veilcast_core::deflation::{Decoding, Decryptor, Encoding, Encryptor, Sealer};
use veilcast_core::preset::Preset;
use veilcast_core::random::Seed;
use veilcast_core::rlwe::{KeyGenerator, SecretKey};
use veilcast_core::wire::Reply;
use wasm_bindgen::prelude::*;
use zeroize::Zeroizing;

use crate::{NamedPreset, Narrow, Result};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn get_random_values(bytes: &mut [u8]);
}

/// Seeds are drawn here, straight into Wasm memory, so that no caller can choose or see one.
fn fresh<const N: usize>() -> Zeroizing<[Seed; N]> {
    let mut seeds = Zeroizing::new([[0; 32]; N]);
    get_random_values(seeds.as_flattened_mut());
    seeds
}

/// Dropping this clears the stack, where earlier calls left copies of their secrets.
struct StackWiper;

impl Drop for StackWiper {
    fn drop(&mut self) {
        zeroize::zeroize_stack::<{ 64 << 10 }>();
    }
}

/// A secret key. Nothing reads it back out.
#[wasm_bindgen]
pub struct Key {
    key: SecretKey,
    sealer: Option<Sealer<Narrow>>,
    _wiper: StackWiper,
}

#[wasm_bindgen]
impl Key {
    #[wasm_bindgen(constructor)]
    pub fn new(preset: &NamedPreset) -> Self {
        Self { key: SecretKey::new(preset.0, &fresh::<1>()[0]), sealer: None, _wiper: StackWiper }
    }

    pub fn seal(&mut self, samples: &[u8]) -> Result<Vec<u8>> {
        Ok(self.sealer().seal(samples, &fresh())?)
    }

    pub fn open(&mut self, sealed: &[u8]) -> Result<Vec<u8>> {
        Ok(self.sealer().open(sealed)?)
    }

    fn sealer(&mut self) -> &mut Sealer<Narrow> {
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

/// One connection's cryptography, under a seed of its own.
#[wasm_bindgen]
pub struct Cipher {
    preset: &'static Preset,
    encryptor: Encryptor<Narrow>,
    decryptor: Decryptor<Narrow>,
    _wiper: StackWiper,
}

#[wasm_bindgen]
impl Cipher {
    #[wasm_bindgen(constructor)]
    pub fn new(key: &Key) -> Self {
        let key = &key.key;
        Self {
            preset: key.preset(),
            encryptor: Encryptor::new(key, &fresh()),
            decryptor: Decryptor::new(key),
            _wiper: StackWiper,
        }
    }

    /// The public seed of every `c1`.
    #[wasm_bindgen(getter)]
    pub fn seed(&self) -> Vec<u8> {
        self.encryptor.seed().into()
    }

    pub fn encrypt(&mut self, samples: &[u8], table: &[u32], bits: u32) -> Result<Vec<u8>> {
        let table = crate::exactly(table, "the table's length")?;
        Ok(self.encryptor.encrypt(samples, &Encoding { table, bits })?)
    }

    /// Decrypts the reply to the ciphertext with this counter, which must hold `count` samples.
    pub fn decrypt(
        &mut self,
        reply: &[u8],
        counter: u64,
        count: usize,
        origin: u32,
        span: u16,
        low: i16,
    ) -> Result<Vec<u8>> {
        let reply = Reply::parse(self.preset, reply)?;
        if reply.counter != counter {
            return Err(Error::Unexpected("the reply").into());
        }
        let mut samples = vec![0; count];
        self.decryptor.decrypt(&reply, Decoding { origin, span, low }, &mut samples)?;
        Ok(samples)
    }
}
