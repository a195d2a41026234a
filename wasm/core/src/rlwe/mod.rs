//! Secrets, and the public and evaluation keys made from them.

mod evaluation;
mod public;
mod secret;

pub use evaluation::{EvaluationKey, KeyGenerator, KeyPlace, expand_key_piece};
pub(crate) use public::public_mask;
pub(crate) use secret::transform_small;
pub use secret::{Secret, SecretKey};
