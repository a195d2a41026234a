//! The GPU kernels' surface for a client. The SDK loads it only when it wants a GPU.
//!
//! No call borrows its object past returning, so an object can be freed while its work is under way.

// wgpu lends its buffers as JavaScript arrays only there.
#![cfg(target_family = "wasm")]

mod cipher;
mod work;

use std::alloc::System;

use js_sys::{Promise, Uint8Array};
use veilcast_core::Error;
use veilcast_core::deflation::Lane;
use veilcast_core::preset::Preset;
use veilcast_core::random::Seed;
use veilcast_core::wire::PublicKey;
use veilcast_kernels::{
    Decryptor, Encryptor, Gpu, KeyGenerator, MAX_COEFFICIENTS, Pending, PublicEncryptor,
};
use wasm_bindgen::prelude::*;
use zeroizing_alloc::ZeroAlloc;

use cipher::{GpuCipher, GpuKeyPieces, GpuPublicCipher};

/// Seeds, samples and results pass through buffers that the glue frees.
#[global_allocator]
static ALLOCATOR: ZeroAlloc<System> = ZeroAlloc(System);

type Result<T> = std::result::Result<T, JsError>;

/// Dropping this clears the stack, where earlier calls left copies of their secrets.
struct StackWiper;

impl Drop for StackWiper {
    fn drop(&mut self) {
        zeroize::zeroize_stack::<{ 64 << 10 }>();
    }
}

/// A WebGPU device. It is destroyed once it and all that it made are freed.
#[wasm_bindgen]
pub struct Device(Gpu);

#[wasm_bindgen]
impl Device {
    /// `navigator.gpu` is read before this returns, and not after.
    #[wasm_bindgen(unchecked_return_type = "Promise<Device>")]
    pub fn open() -> Promise {
        let opening = Gpu::open();
        promise(async { Ok(Self(opening.await?)) })
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<GpuCipher>")]
    pub fn cipher(&self, preset: &str, key: Vec<u8>, live: bool) -> Result<Promise> {
        let (gpu, preset, lane) = (self.0.clone(), Preset::named(preset)?, lane(live));
        Ok(promise(async move {
            let encryptor = Encryptor::new(&gpu, preset, seed(&key)?, lane).await?;
            let decryptor = Decryptor::new(&gpu, preset, seed(&key)?, lane).await?;
            Ok(GpuCipher::new(preset, encryptor, decryptor))
        }))
    }

    #[wasm_bindgen(js_name = publicCipher, unchecked_return_type = "Promise<GpuPublicCipher>")]
    pub fn public_cipher(&self, public_key: Vec<u8>, live: bool) -> Promise {
        let gpu = self.0.clone();
        promise(async move {
            let key = PublicKey::parse(&public_key)?;
            Ok(GpuPublicCipher::new(PublicEncryptor::new(&gpu, &key, lane(live)).await?))
        })
    }

    #[wasm_bindgen(js_name = keyPieces, unchecked_return_type = "Promise<GpuKeyPieces>")]
    pub fn key_pieces(&self, preset: &str, key: Vec<u8>) -> Result<Promise> {
        let (gpu, preset) = (self.0.clone(), Preset::named(preset)?);
        Ok(promise(async move {
            Ok(GpuKeyPieces::new(KeyGenerator::new(&gpu, preset, seed(&key)?).await?))
        }))
    }
}

/// The most coefficients in one batch's polynomials.
#[wasm_bindgen(js_name = maxCoefficients)]
pub fn max_coefficients() -> usize {
    MAX_COEFFICIENTS
}

fn lane(live: bool) -> Lane {
    if live { Lane::Live } else { Lane::Boot }
}

fn seed(bytes: &[u8]) -> Result<&Seed> {
    Ok(bytes.as_array().ok_or(Error::Range("the seed's length"))?)
}

fn promise<T: Into<JsValue>>(work: impl Future<Output = Result<T>> + 'static) -> Promise {
    wasm_bindgen_futures::future_to_promise(async { Ok(work.await?.into()) })
}

/// A batch's messages, each in an array of its own.
fn messages(pending: Pending) -> Promise {
    let read = pending.read_with(|header, output, body| {
        let message = Uint8Array::new_with_length((header.len() + body.len()) as u32);
        let body = output.as_uint8array().subarray(body.start as u32, body.end as u32);
        message.subarray(0, header.len() as u32).copy_from(header);
        message.set(&body, header.len() as u32);
        message
    });
    promise(async { Ok(read.await?) })
}
