//! The core's arithmetic on a GPU, giving the core's bytes exactly.
//!
//! A batch goes up once, passes through two or three dispatches, and comes back once. Calls submit
//! their work at once and give a [`Pending`], so several batches can be under way.
#![deny(missing_docs)]

mod batch;
mod buffer;
mod decrypt;
mod device;
mod encrypt;
mod error;
mod formats;
mod keys;
#[cfg(not(target_family = "wasm"))]
pub mod limbs;
mod records;
mod ring;
mod setup;
mod shader;
mod workspace;

pub use batch::MAX_COEFFICIENTS;
pub use decrypt::{Decryptor, Form};
pub use device::Gpu;
pub use encrypt::{Encryptor, Plain, Position, PublicEncryptor};
pub use error::{Error, Result};
pub use keys::KeyGenerator;
pub use ring::Ring;
pub use workspace::Pending;
