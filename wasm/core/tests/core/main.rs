//! The core against schoolbook arithmetic and an outside ChaCha20.

mod deflation;
mod keys;
mod presets;
mod random;
mod reference;
mod ring;
mod wire;
