//! Boosted-Deflation CKKS, in integers alone.
//!
//! Dependencies point one way: [`ring`] and [`random`], then [`rlwe`], then [`deflation`].
//! [`wire`] holds the byte formats, which `docs/formats.md` specifies.
//!
//! Without the `alloc` feature there is no heap, and [`deflation::LeanEncryptor`] encrypts.
#![no_std]
#![deny(clippy::float_arithmetic, missing_docs)]

#[cfg(target_endian = "big")]
compile_error!("the formats view words as little-endian bytes");

#[cfg(feature = "alloc")]
extern crate alloc;

pub mod deflation;
mod error;
pub mod preset;
pub mod random;
pub mod ring;
pub mod rlwe;
pub mod wire;

pub use error::{Error, Result};
