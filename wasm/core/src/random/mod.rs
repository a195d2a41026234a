//! Randomness that is found by position, so that CPU, GPU and hardware draw the same values.

mod chacha;
pub mod sample;

pub use chacha::{Purpose, Seed, Stream};
