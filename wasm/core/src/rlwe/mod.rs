//! Secrets, and the public and evaluation keys made from them.

#[cfg(feature = "alloc")]
mod evaluation;
mod place;
#[cfg(feature = "alloc")]
mod public;
mod secret;
#[cfg(feature = "alloc")]
mod stored;

#[cfg(feature = "alloc")]
pub use evaluation::{KeyGenerator, expand_key_piece};
pub use place::{EvaluationKey, KeyPlace};
pub(crate) use secret::transform_small;
pub use secret::{Secret, SecretKey};
