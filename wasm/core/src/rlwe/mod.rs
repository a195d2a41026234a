//! Secrets, and the evaluation keys made from them.

mod evaluation;
mod secret;

pub use evaluation::{EvaluationKey, KeyGenerator, KeyPlace, expand_key_piece};
pub use secret::{Secret, SecretKey};
