//! The byte formats of everything sent or stored. Parsers borrow, and never allocate.

mod envelope;
mod messages;
mod packing;
mod sink;

#[cfg(feature = "alloc")]
pub use envelope::envelope;
pub use envelope::{Kind, Reader, VERSION};
#[cfg(feature = "alloc")]
pub(crate) use messages::begin;
pub use messages::{Ciphertext, KeyPiece, PublicCiphertext, PublicKey, Reply};
pub use packing::Packed;
pub use sink::Sink;
#[cfg(feature = "alloc")]
pub(crate) use sink::collect;
