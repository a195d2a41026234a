//! The `native` and `gpu` engines: one implementation of the plan's operations, on two backends.
//!
//! A [`program`] of ciphertext operations is compiled once into a [`circuit`] of four kinds of
//! step on single limbs. A [`backend`] runs circuits, and knows nothing of the scheme. Every step
//! gives fully reduced residues, so all backends agree word for word.

pub mod backend;
pub mod circuit;
pub mod cpu;
mod encode;
pub mod engine;
pub mod gpu;
pub mod program;
pub mod ring;
pub mod worker;
