//! The byte formats of everything sent or stored. Parsers borrow, and never allocate.

mod envelope;
mod messages;
mod packing;

pub use envelope::{Kind, Reader, VERSION, envelope};
pub use messages::{Ciphertext, KeyPiece, PublicCiphertext, PublicKey, Reply};
pub use packing::Packed;
