//! The core against schoolbook arithmetic and an outside ChaCha20.

mod aid;
mod deflation;
mod fuzz;
mod keys;
mod lean;
mod live;
mod presets;
mod public;
mod random;
mod reference;
mod ring;
mod stored;
mod wire;
