//! Randomness that is found by position, so that CPU, GPU and hardware draw the same values.

mod chacha;
pub mod sample;
mod secret_seed;

pub use chacha::{Purpose, Seed, Stream};
pub(crate) use secret_seed::SecretSeed;
