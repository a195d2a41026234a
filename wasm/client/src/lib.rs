//! The core's surface for a client. The friendly API lives in `web/sdk`.

mod cipher;
mod keys;
mod public;
mod reals;
mod words;

use std::alloc::System;

use veilcast_core::Error;
use veilcast_core::preset::Preset;
use veilcast_core::rlwe::KeyPlace;
use veilcast_core::wire::{self, KeyPiece, Kind, Reader};
use wasm_bindgen::prelude::*;
use zeroizing_alloc::ZeroAlloc;

/// Samples and results pass through buffers that the glue frees, and are as secret as the key.
#[global_allocator]
static ALLOCATOR: ZeroAlloc<System> = ZeroAlloc(System);

type Result<T> = core::result::Result<T, Refusal>;

/// A core error on its way to becoming a JavaScript exception.
pub struct Refusal(Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Refusal> for JsValue {
    fn from(Refusal(error): Refusal) -> Self {
        JsError::new(&error.to_string()).into()
    }
}

/// The kinds of message on a socket.
#[wasm_bindgen]
pub enum MessageKind {
    Control,
    KeyPiece,
    Ciphertext,
    Reply,
    PublicCiphertext,
    PublicKey,
}

/// Checks a message's magic number and version, and gives its kind.
#[wasm_bindgen(js_name = messageKind)]
pub fn message_kind(head: &[u8]) -> Result<MessageKind> {
    match Reader::new(head).kind()? {
        Kind::Control => Ok(MessageKind::Control),
        Kind::KeyPiece => Ok(MessageKind::KeyPiece),
        Kind::Ciphertext => Ok(MessageKind::Ciphertext),
        Kind::Reply => Ok(MessageKind::Reply),
        Kind::PublicCiphertext => Ok(MessageKind::PublicCiphertext),
        Kind::PublicKey => Ok(MessageKind::PublicKey),
        Kind::Sealed | Kind::SecretKey => Err(Error::Kind.into()),
    }
}

/// The bytes that go before a control message's JSON.
#[wasm_bindgen(js_name = controlEnvelope)]
pub fn control_envelope() -> Vec<u8> {
    wire::envelope(Kind::Control)
}

/// One of the core's own presets.
#[wasm_bindgen(js_name = Preset)]
pub struct NamedPreset(&'static Preset);

#[wasm_bindgen(js_class = Preset)]
impl NamedPreset {
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str) -> Result<Self> {
        Ok(Self(Preset::named(name)?))
    }

    #[wasm_bindgen(getter)]
    pub fn degree(&self) -> usize {
        self.0.degree()
    }

    #[wasm_bindgen(getter, js_name = keyPieces)]
    pub fn key_pieces(&self) -> usize {
        KeyPlace::count(self.0)
    }

    /// The bytes in the pieces of a key set, from this one on.
    #[wasm_bindgen(js_name = keyBytes)]
    pub fn key_bytes(&self, first: usize) -> Result<usize> {
        (first..self.key_pieces()).map(|index| Ok(KeyPiece::size(self.0, index)?)).sum()
    }
}
